-- When a pause ends by itself. It counts only while timed_pause_at equals paused_at, since version
-- 0.1 resumes and pauses without knowing of it.
ALTER TABLE pgsolo.task ADD COLUMN paused_until timestamptz, ADD COLUMN timed_pause_at timestamptz;
