-- The highest order that has started, also of a task that has been removed.
SELECT highest_order FROM pgsolo.task WHERE key = :'key' AND highest_order IS NOT NULL;
