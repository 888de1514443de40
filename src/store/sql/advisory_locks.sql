-- Who holds or awaits an advisory lock in this database, holders first.
SELECT l.classid, l.objid, l.objsubid, l.pid, l.mode, l.granted, a.application_name, a.state,
       pg_get_userbyid(a.usesysid) AS role, a.state_change, a.backend_start, clock_timestamp() AS now,
       l.pid = pg_backend_pid() AS asking,
       CASE WHEN NOT l.granted THEN array_to_string(pg_blocking_pids(l.pid), ',') END AS blockers
FROM pg_locks AS l LEFT JOIN pg_stat_get_activity(NULL) AS a USING (pid)
WHERE l.locktype = 'advisory'
  AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
  -- A session that began or ended between the two readings has no name, and would seem foreign.
  AND (a.pid IS NOT NULL OR l.pid IS NULL)
ORDER BY l.granted DESC, l.pid;
