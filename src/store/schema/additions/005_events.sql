-- What happened to a task and was no run.
CREATE TABLE pgsolo.event (
  task text COLLATE "C" NOT NULL,
  id text COLLATE "C" NOT NULL,     -- of a skipped firing its once-key, so that the fleet has one row
  time timestamptz NOT NULL,
  kind text NOT NULL,
  who text NOT NULL,
  detail text NOT NULL,
  PRIMARY KEY (task, id)
);
CREATE INDEX event_of_task ON pgsolo.event (task, time);
CREATE INDEX event_time ON pgsolo.event (time);
