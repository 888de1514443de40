-- What names the timeline. The control file's own number lags until the next checkpoint, so it is
-- taken from the WAL file's name. The numbers start again after pg_upgrade, so the cluster's id
-- counts too.
--
-- A standby returns no row. It must not reach the WAL functions, as its error couldn't be told from
-- that of a server which refuses them.
SELECT pg_postmaster_start_time() AS server, left(pg_walfile_name(pg_current_wal_lsn()), 8) AS number,
       (pg_control_system()).system_identifier AS cluster
WHERE NOT pg_is_in_recovery();
