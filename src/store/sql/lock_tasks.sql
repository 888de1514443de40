-- Locks the tasks' rows, in an order that can't deadlock. It is a statement of its own, so that the
-- next one sees all that the last holder of these locks committed.
SELECT FROM pgsolo.task WHERE key = ANY (:'keys') ORDER BY key FOR NO KEY UPDATE;
