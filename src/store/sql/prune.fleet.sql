-- What belongs to no task, or to one that has never run.
WITH schedulers AS (
  DELETE FROM pgsolo.scheduler
  WHERE starts_with(prefix, :'prefix') AND seen_at < :'cutoff' AND (stopped OR silent_at < now()))
DELETE FROM pgsolo.event WHERE starts_with(task, :'prefix') AND time < :'cutoff';
