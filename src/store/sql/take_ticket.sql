-- Joins the end of the wait list on each key, after lock_tasks.sql. Even if the clock has been set
-- back, the ticket comes after all others. Asked twice, it keeps its place.
INSERT INTO pgsolo.lease (key, task, token, state, since, once, item, request,
                          id, keys, mode, slots, latest, host, os_user, pid, program, note,
                          waited_us, length_us, bound_us, renewals, renewed_at)
SELECT key, name, 0, 'waiting',
       (SELECT greatest(clock_timestamp(), max(since) + interval '1 microsecond')
        FROM pgsolo.lease WHERE key = ANY (:'keys') AND state = 'waiting'), NULL, NULL, CASE WHEN key = :'key' THEN :'order'::int8 END,
       :'id', :'key_list', :'mode', :'slots', :'latest', :'host', :'os_user', :'pid', :'program', :'note',
       :'waited', :'length', :'bound', 0, now()
FROM pgsolo.task WHERE key = ANY (:'keys')
ON CONFLICT (key, id, token) DO UPDATE SET renewed_at = now() RETURNING since;
