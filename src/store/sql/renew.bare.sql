-- As renew.sql, for a role that has lost the right to ask which server this is.
UPDATE pgsolo.lease SET renewals = renewals + 1, renewed_at = now()
WHERE key = ANY (:'keys') AND id = :'id' AND token = :'token' AND state = 'running'
RETURNING ended_by, pg_backend_pid() AS backend, NULL AS server;
