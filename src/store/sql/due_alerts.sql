-- A channel's oldest alerts, unless its receiver has asked for a pause.
SELECT round, place, task, health, previous, since, host, exit_code, text FROM pgsolo.alert
WHERE channel = :'channel'
  AND NOT EXISTS (SELECT FROM pgsolo.channel WHERE id = :'channel' AND not_before > now())
ORDER BY round, place LIMIT :'limit';
