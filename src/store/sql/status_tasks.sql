-- One task, or all, with its last ten outcomes.
SELECT name, paused_at, paused_by, pause_note, is_queue, succeeded, failed, timed_out, stopped, lost,
       last_outcome, last_duration_us, last_success_at,
       array_to_string(ARRAY(SELECT outcome FROM pgsolo.run WHERE task = t.name
                             ORDER BY token DESC LIMIT 10), ' ') AS recent,
       (SELECT ended_at FROM pgsolo.run WHERE task = t.name ORDER BY token DESC LIMIT 1) AS last_ended_at
FROM pgsolo.task AS t WHERE name IS NOT NULL AND (:'key'::text IS NULL OR key = :'key');
