-- The health that an alerter of version 0.3 or later last gave each task on each channel. Version
-- 0.2 judges some tasks differently, and writes only pgsolo.told. With this, the two don't take turns.
CREATE TABLE pgsolo.verdict (
  channel text COLLATE "C" NOT NULL REFERENCES pgsolo.channel ON DELETE CASCADE,
  task text COLLATE "C" NOT NULL,
  health text NOT NULL,
  PRIMARY KEY (channel, task)
);
