-- Before end_timed_pauses.sql: an event for each. A freeze has its namespace's prefix and a star for
-- a task.
INSERT INTO pgsolo.event (task, id, time, kind, who, detail)
SELECT coalesce(name, substr(key, length(:'mark') + 1) || '*'), gen_random_uuid(), paused_until,
       'resumed', paused_by, 'its time was over'
FROM pgsolo.task
WHERE key = ANY (:'keys') AND timed_pause_at = paused_at AND paused_until <= now();
