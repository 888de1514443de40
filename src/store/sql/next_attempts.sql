-- Those of these runs that were to be tried again, and when.
SELECT name, asked.token, ended_at + delay_us * interval '1 microsecond' AS due_at
FROM unnest(:'tasks'::text[], :'tokens'::int8[]) AS asked (name, token), LATERAL (
  SELECT ended_at, delay_us, period_end FROM pgsolo.retry JOIN pgsolo.run USING (task, token)
  WHERE task = name AND token = asked.token OFFSET 0) AS retry
WHERE ended_at + delay_us * interval '1 microsecond' < period_end;
