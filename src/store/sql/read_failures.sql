-- For some tasks: the newest run that failed, and the outcomes and exit codes up to the run after it,
-- newest first. Later runs say nothing more, and would crowd the failures out. A failure that was to
-- be tried again has the outcome "retried" there.
SELECT name, outcome, exit_code, host, ended_at,
       array_to_string(ARRAY(
         SELECT CASE WHEN outcome IN ('failed', 'timed_out', 'lost') AND EXISTS (
                  SELECT FROM pgsolo.retry WHERE task = r.task AND token = r.token
                    AND r.ended_at + delay_us * interval '1 microsecond' < period_end OFFSET 0)
                THEN 'retried' ELSE outcome END || '/' || coalesce(exit_code, 0)
         FROM pgsolo.run AS r
         WHERE task = name AND token <= coalesce(
           (SELECT min(token) FROM pgsolo.run WHERE task = name AND token > failure.token), failure.token)
         ORDER BY token DESC LIMIT :'depth'), ' ') AS recent
FROM unnest(:'tasks'::text[]) AS name, LATERAL (
  SELECT token, outcome, exit_code, host, ended_at FROM pgsolo.run
  WHERE task = name AND outcome IN ('failed', 'timed_out', 'lost')
  ORDER BY token DESC LIMIT 1) AS failure;
