-- For some tasks: the newest run that failed, and the last runs' outcomes and exit codes, newest first.
SELECT name, outcome, exit_code, host, ended_at,
       array_to_string(ARRAY(SELECT outcome || '/' || coalesce(exit_code, 0) FROM pgsolo.run
                             WHERE task = name ORDER BY token DESC LIMIT :'depth'), ' ') AS recent
FROM unnest(:'tasks'::text[]) AS name, LATERAL (
  SELECT outcome, exit_code, host, ended_at FROM pgsolo.run
  WHERE task = name AND outcome IN ('failed', 'timed_out', 'lost')
  ORDER BY token DESC LIMIT 1) AS failure;
