-- The hosts on which version 0.2 runs a scheduler, or has recorded a schedule within a day.
SELECT host FROM pgsolo.scheduler
WHERE starts_with(prefix, :'prefix') AND version LIKE '0.2.%' AND NOT stopped AND silent_at > now()
UNION
SELECT host FROM pgsolo.schedule
WHERE starts_with(task, :'prefix') AND path IS NULL AND described_at IS DISTINCT FROM seen_at
  AND seen_at > now() - interval '1 day'
ORDER BY host;
