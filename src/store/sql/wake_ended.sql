-- Notifies the launchers that have been told to stop, or replaced.
SELECT pg_notify('pgsolo_' || left(id, 16), '') FROM pgsolo.lease
WHERE key = :'key' AND ended_by IS NOT NULL;
