-- The timeline's name, which is empty for the first. The control file's own number lags until the
-- next checkpoint, so it is taken from the WAL file's name. The numbers start again after
-- pg_upgrade, so the cluster's id is part of it.
--
-- A standby returns no row. It must not reach the WAL functions, as its error couldn't be told from
-- that of a server which refuses them.
SELECT coalesce(nullif(left(pg_walfile_name(pg_current_wal_lsn()), 8), '00000001')
                || '/' || (pg_control_system()).system_identifier::text, '') AS timeline
WHERE NOT pg_is_in_recovery() AND pg_postmaster_start_time() = :'server';
