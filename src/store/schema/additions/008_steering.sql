-- When a pause ends by itself. It counts only while timed_pause_at equals paused_at, since version
-- 0.1 resumes and pauses without knowing of it.
ALTER TABLE pgsolo.task ADD COLUMN paused_until timestamptz, ADD COLUMN timed_pause_at timestamptz;

-- The highest --order that has started. A waiter's own stands in pgsolo.lease.request, which only a
-- queue's runs use otherwise, as version 0.1 fails if that table gets a column.
ALTER TABLE pgsolo.task ADD COLUMN highest_order bigint;
