-- In place of retire_jobs.sql, on the schema of version 0.2: drops the versions of crontabs that have
-- been replaced, once no live scheduler has them.
DELETE FROM pgsolo.schedule
WHERE replaced AND source NOT IN (SELECT source FROM pgsolo.scheduler
                                  WHERE NOT stopped AND silent_at > now());
