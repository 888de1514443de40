-- All that streams from this server, and whether it is a standby that could be promoted.
-- pg_stat_replication hides a sender's state from most roles, but not its name or its database, and
-- only logical replication has a database.
SELECT current_setting('synchronous_standby_names') AS setting, a.application_name,
       a.datid IS NULL AND a.application_name NOT IN
         ('pg_basebackup', 'pg_receivewal', 'barman_receive_wal', 'barman_streaming_backup') AS standby
FROM (SELECT) AS one
LEFT JOIN (pg_stat_get_wal_senders() AS w CROSS JOIN pg_stat_get_activity(w.pid) AS a) ON true
ORDER BY a.application_name;
