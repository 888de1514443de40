-- Ends the backends of this launcher's earlier connections, which may still hold its locks.
SELECT pg_terminate_backend(pid, 1000) FROM pg_stat_get_activity(NULL)
WHERE application_name = :'name' AND pid <> pg_backend_pid() AND pg_has_role(usesysid, 'USAGE')
  AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory');
