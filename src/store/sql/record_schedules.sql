-- Notes the schedules of a crontab's jobs, and returns since when each has been as it is.
WITH given AS (
  SELECT task, expression, zone
  FROM unnest(:'tasks'::text[], :'expressions'::text[], :'zones'::text[]) AS given (task, expression, zone)),
changed AS (
  INSERT INTO pgsolo.schedule AS s (task, expression, zone, since)
  SELECT task, expression, zone, now() FROM given ORDER BY task
  ON CONFLICT (task) DO UPDATE SET expression = excluded.expression, zone = excluded.zone, since = now()
  WHERE (s.expression, s.zone) <> (excluded.expression, excluded.zone)
  RETURNING task, since)
SELECT given.task, coalesce(changed.since, known.since, now()) AS since, t.resumed_at
FROM given LEFT JOIN changed USING (task) LEFT JOIN pgsolo.schedule AS known USING (task)
LEFT JOIN pgsolo.task AS t ON t.name = given.task;
