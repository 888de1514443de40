-- Where pgsolo alert sends its news. An address may be a secret, so only its hash is here.
CREATE TABLE pgsolo.channel (
  id text COLLATE "C" PRIMARY KEY,
  round bigint NOT NULL,            -- moves with each change of the two tables below
  seen_at timestamptz NOT NULL,
  not_before timestamptz            -- from the receiver's Retry-After
);

-- What each channel has been told of each task. No row means ok, and no failure.
CREATE TABLE pgsolo.told (
  channel text COLLATE "C" NOT NULL REFERENCES pgsolo.channel ON DELETE CASCADE,
  task text COLLATE "C" NOT NULL,
  health text NOT NULL,
  failures bigint NOT NULL,         -- the task's count at the time
  told_at timestamptz NOT NULL,
  PRIMARY KEY (channel, task)
);

-- The alerts that have yet to be delivered.
CREATE TABLE pgsolo.alert (
  channel text COLLATE "C" NOT NULL REFERENCES pgsolo.channel ON DELETE CASCADE,
  round bigint NOT NULL,
  place bigint NOT NULL,
  made_at timestamptz NOT NULL,
  task text NOT NULL,
  health text NOT NULL,
  previous text NOT NULL,
  since timestamptz NOT NULL,
  host text NOT NULL,
  exit_code integer,
  text text NOT NULL,
  PRIMARY KEY (channel, round, place)
);
