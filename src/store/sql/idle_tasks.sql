-- The tasks that have no live run, and whose locks should therefore be free.
SELECT key, name FROM pgsolo.task AS t
WHERE name IS NOT NULL AND NOT EXISTS (
  SELECT FROM pgsolo.lease
  WHERE key = t.key AND state = 'running' AND renewed_at > now() - bound_us * interval '1 microsecond');
