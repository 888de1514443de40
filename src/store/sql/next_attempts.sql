-- Of these tasks, those whose newest run is to be tried again, and when.
SELECT name, due_at FROM unnest(:'tasks'::text[]) AS name, LATERAL (
  SELECT ended_at + delay_us * interval '1 microsecond' AS due_at, period_end
  FROM (SELECT task, token, ended_at FROM pgsolo.run WHERE task = name ORDER BY token DESC LIMIT 1) AS last
  JOIN pgsolo.retry USING (task, token) OFFSET 0) AS next
WHERE due_at < period_end;
