-- When a launcher on each boot clock first saw a promoted timeline. A later one on the same clock
-- can tell from that how old the promotion is, though nobody has waited meanwhile.
CREATE TABLE pgsolo.sighting (
  timeline text NOT NULL,
  clock text NOT NULL,
  boot_us bigint NOT NULL,
  seen_at timestamptz NOT NULL,
  PRIMARY KEY (timeline, clock)
);

-- The last claim with each bound, for the keys that have had more than one.
CREATE TABLE pgsolo.bound (
  key text COLLATE "C" NOT NULL,
  bound_us bigint NOT NULL,
  token bigint NOT NULL,
  PRIMARY KEY (key, bound_us)
);

ALTER TABLE pgsolo.task ADD COLUMN failover_warned_at timestamptz;
