-- Whether fewer connections are free than the runs that have none may ask for, and a few to spare.
-- A run that has its connection holds an advisory lock on it. The server, the database and the role
-- each have a limit.
SELECT least(current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
               - coalesce(current_setting('reserved_connections', true)::int, 0) - count(*),
             (SELECT nullif(datconnlimit, -1) FROM pg_database WHERE datname = current_database())
               - count(*) FILTER (WHERE datname = current_database()),
             (SELECT nullif(rolconnlimit, -1) FROM pg_roles WHERE rolname = session_user)
               - count(*) FILTER (WHERE pg_get_userbyid(usesysid) = session_user))
       < 3 + (SELECT count(DISTINCT id) FROM pgsolo.lease
              WHERE state = 'running' AND key NOT IN (
                SELECT (classid::int8 << 32 | objid::int8)::text FROM pg_locks WHERE locktype = 'advisory'))
       AS crowded
FROM pg_stat_get_activity(NULL) AS a JOIN pg_database AS d ON d.oid = a.datid WHERE usesysid IS NOT NULL;
