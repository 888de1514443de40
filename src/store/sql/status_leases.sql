-- The holders and waiters of one task, or of all.
SELECT clock_timestamp() AS now,
       key, id, token, state, task, keys, mode, slots, latest, once, item, request, host, os_user,
       pid, program, note, since, waited_us, length_us, bound_us, renewals, renewed_at, ended_by
FROM pgsolo.lease WHERE task IS NOT NULL AND (:'key'::text IS NULL OR key = :'key')
ORDER BY since, id;
