-- Tells a task's older --latest waiters who has replaced them.
UPDATE pgsolo.lease SET ended_by = format('%s (pid %s, user %s)', :'host'::text, :'pid'::text, :'os_user'::text)
WHERE key = :'key' AND state = 'waiting' AND latest AND ended_by IS NULL AND id <> :'id';
