-- The schedulers that haven't stopped. One that has been silent for a day is taken to be retired.
SELECT id, host, pid, version, zone, path, crontab, source, jobs, seen_at, prefix,
       silent_at <= now() AS silent
FROM pgsolo.scheduler
WHERE starts_with(prefix, :'prefix') AND NOT stopped AND silent_at > now() - interval '1 day'
ORDER BY host, pid;
