-- After prune.sql: a task's old events and retries, and the schedules that launchers have given up.
-- Only another --expect gives up an --expect.
WITH retries AS (
  DELETE FROM pgsolo.retry AS r
  WHERE task = :'task' AND token < :'cutoff_us'
    AND NOT EXISTS (SELECT FROM pgsolo.run WHERE task = r.task AND token = r.token OFFSET 0)
    AND NOT EXISTS (SELECT FROM pgsolo.lease WHERE key = :'key' AND token = r.token)),
schedules AS (
  DELETE FROM pgsolo.schedule AS s
  WHERE task = :'task' AND path IS NULL AND seen_at < :'cutoff'
    AND EXISTS (SELECT FROM pgsolo.schedule AS later
                WHERE later.task = s.task AND later.seen_at > s.seen_at AND later.kind <> 'unstated'
                  AND (s.kind <> 'firings' OR later.kind IN ('firings', 'none'))))
DELETE FROM pgsolo.event WHERE task = :'task' AND time < :'cutoff';
