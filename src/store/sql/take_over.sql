-- Ends a run as lost, by compare-and-set on the counter that the caller has watched stand still.
-- On another server, the same count may be a later renewal. The command was dead by the end of its
-- bound, however much later anyone has noticed.
WITH ended AS (
  UPDATE pgsolo.lease SET state = 'ended'
  WHERE key = ANY (:'keys') AND id = :'id' AND token = :'token' AND state = 'running'
    AND renewals = :'renewals' AND pg_postmaster_start_time() = :'server'
  RETURNING key, task, token, once, item, host, os_user, pid, program, note, since, waited_us,
            least(now(), renewed_at + bound_us * interval '1 microsecond') AS ended_at),
logged AS (
  INSERT INTO pgsolo.run (task, token, once, item, host, os_user, pid, program, note, started_at,
                          waited_us, ended_at, outcome)
  SELECT task, token, once, item, host, os_user, pid, program, note, since, waited_us, ended_at, 'lost'
  FROM ended WHERE task IS NOT NULL
  -- Across a failover, an older pgsolo can record a run and leave its lease.
  ON CONFLICT (task, token) DO NOTHING)
UPDATE pgsolo.task SET lost = lost + 1, last_outcome = 'lost', last_duration_us = :'duration'
WHERE key = ANY (ARRAY(SELECT key FROM ended WHERE task IS NOT NULL));
