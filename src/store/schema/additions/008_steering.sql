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

-- The last request to run each crontab job now. It has no command: a scheduler runs its own line,
-- under a once-key that is made from the id.
CREATE TABLE pgsolo.trigger (
  task text COLLATE "C" PRIMARY KEY,
  id bigint NOT NULL,
  asked_at timestamptz NOT NULL,
  refusal text,                     -- why it will not run, and what pgsolo run would exit with
  exit_code integer
);
