-- A channel, with a row for each task that it has been told of.
SELECT round, seen_at, task, health, failures, told_at
FROM pgsolo.channel AS c LEFT JOIN pgsolo.told AS t ON t.channel = c.id
WHERE id = :'channel';
