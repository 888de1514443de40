-- When a pause ends by itself. It counts only while timed_pause_at equals paused_at, since version
-- 0.1 resumes and pauses without knowing of it.
ALTER TABLE pgsolo.task ADD COLUMN paused_until timestamptz, ADD COLUMN timed_pause_at timestamptz;

-- The highest --order that has started. A waiter's own stands in pgsolo.lease.request, which only a
-- queue's runs use otherwise, as version 0.1 fails if that table gets a column.
ALTER TABLE pgsolo.task ADD COLUMN highest_order bigint;

-- The runs of a once-key that are to be tried again if they fail. It is written with the claim, so
-- that it holds however the run ends: the next attempt is due this long after pgsolo.run.ended_at.
CREATE TABLE pgsolo.retry (
  task text COLLATE "C" NOT NULL,
  token bigint NOT NULL,
  run text NOT NULL,                -- as pgsolo.once.last_run
  delay_us bigint NOT NULL,
  period_end timestamptz NOT NULL,  -- no attempt starts after this
  PRIMARY KEY (task, token)
);
