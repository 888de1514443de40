-- The session that keeps PostgreSQL from removing dead rows for longest, and how many of those
-- pgsolo's tables have. Without pg_read_all_stats, another role's start is hidden.
SELECT pid, application_name, xact_start, now(), greatest(age(backend_xmin), age(backend_xid)) AS behind,
       (SELECT sum(n_dead_tup) FROM pg_stat_user_tables WHERE schemaname = 'pgsolo') AS dead_rows
FROM pg_stat_activity
WHERE datname = current_database() AND usename IS NOT NULL AND pid <> pg_backend_pid()
  AND coalesce(backend_xmin, backend_xid) IS NOT NULL
ORDER BY behind DESC, xact_start LIMIT 1;
