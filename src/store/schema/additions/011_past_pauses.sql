-- Each pause that has ended, of a task or a namespace.
CREATE TABLE pgsolo.past_pause (
  key text COLLATE "C" NOT NULL,    -- as in pgsolo.task
  paused_at timestamptz NOT NULL,
  turned_away boolean NOT NULL,     -- the span is that of the periods in which it turned this task away
  since timestamptz NOT NULL,
  until timestamptz NOT NULL,
  PRIMARY KEY (key, paused_at, turned_away)
);
