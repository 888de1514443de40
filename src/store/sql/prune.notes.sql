-- After prune.sql: a task's old events, and the schedules that launchers have given up.
WITH schedules AS (
  DELETE FROM pgsolo.schedule AS s
  WHERE task = :'task' AND path IS NULL AND seen_at < :'cutoff'
    AND EXISTS (SELECT FROM pgsolo.schedule AS later
                WHERE later.task = s.task AND later.seen_at > s.seen_at AND later.kind <> 'unstated'))
DELETE FROM pgsolo.event WHERE task = :'task' AND time < :'cutoff';
