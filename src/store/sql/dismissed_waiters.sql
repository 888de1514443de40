-- The waiters that this transaction has told to give up.
SELECT host, os_user, pid, program, note FROM pgsolo.lease
WHERE key = :'key' AND state = 'waiting' AND xmin = xid(pg_current_xact_id())
ORDER BY since;
