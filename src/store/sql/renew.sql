-- Moves the counter that successors watch. renewed_at is only for people and the wait list.
UPDATE pgsolo.lease SET renewals = renewals + 1, renewed_at = now()
WHERE key = ANY (:'keys') AND id = :'id' AND token = :'token' AND state = 'running'
RETURNING ended_by, pg_backend_pid() AS backend, pg_postmaster_start_time() AS server;
