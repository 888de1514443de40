-- What --capture keeps of a run's output, in blocks. It is saved while the run has no row in
-- pgsolo.run yet. It may hold secrets, so install.sql grants it only to roles that run tasks.
CREATE TABLE pgsolo.output (
  task text COLLATE "C" NOT NULL,
  token bigint NOT NULL,
  position bigint NOT NULL,         -- in the whole output
  bytes bytea NOT NULL,
  final boolean NOT NULL,           -- saved after the run's end
  PRIMARY KEY (task, token, position)
);
