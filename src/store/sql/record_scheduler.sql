-- Notes a scheduler, and what it runs.
INSERT INTO pgsolo.scheduler (id, host, pid, version, zone, path, crontab, source, jobs, seen_at,
                              silent_at, stopped, prefix)
VALUES (:'id', :'host', :'pid', :'version', :'zone', :'path', :'crontab', :'source', :'jobs', now(),
        now() + :'silent_after' * interval '1 microsecond', false, :'prefix')
ON CONFLICT (id) DO UPDATE
SET (crontab, source, jobs, seen_at, silent_at, stopped)
  = (excluded.crontab, excluded.source, excluded.jobs, now(), excluded.silent_at, false);
