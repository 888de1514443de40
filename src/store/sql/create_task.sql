-- A row for a lock key. One that was only an application's key so far gets its name.
INSERT INTO pgsolo.task AS t (key, name, token, timeline, longest_bound_us, is_queue, tidied_at,
                              succeeded, failed, timed_out, stopped, lost)
VALUES (:'key', :'name', 0, '', 0, false, now(), 0, 0, 0, 0, 0)
ON CONFLICT (key) DO UPDATE SET name = coalesce(t.name, excluded.name);
