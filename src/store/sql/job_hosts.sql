-- The hosts whose live schedulers have this job.
SELECT DISTINCT host FROM pgsolo.scheduler
WHERE NOT stopped AND silent_at > now()
  AND source IN (SELECT source FROM pgsolo.schedule WHERE task = :'task');
