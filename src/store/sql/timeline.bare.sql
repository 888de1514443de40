-- As timeline.sql, for a server that refuses pg_control_system.
SELECT pg_postmaster_start_time() AS server, left(pg_walfile_name(pg_current_wal_lsn()), 8) AS number,
       NULL AS cluster
WHERE NOT pg_is_in_recovery();
