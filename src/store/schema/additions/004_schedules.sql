-- Since when each crontab job has had its present schedule, and when a task's last pause ended.
-- A firing from before either was not missed.
CREATE TABLE pgsolo.schedule (
  task text COLLATE "C" PRIMARY KEY,
  expression text NOT NULL,
  zone text NOT NULL,
  since timestamptz NOT NULL
);

ALTER TABLE pgsolo.task ADD COLUMN resumed_at timestamptz;
