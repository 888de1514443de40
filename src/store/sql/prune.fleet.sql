-- What belongs to no task, or to one that has never run.
WITH schedulers AS (
  DELETE FROM pgsolo.scheduler WHERE seen_at < :'cutoff' AND (stopped OR silent_at < now()))
DELETE FROM pgsolo.event WHERE time < :'cutoff';
