-- The schedules that crontabs' jobs have had. A job with none left in pgsolo.schedule is retired.
CREATE TABLE pgsolo.past_schedule (
  task text COLLATE "C" NOT NULL,
  source text COLLATE "C" NOT NULL,
  since timestamptz NOT NULL,
  until timestamptz NOT NULL,
  listed_until timestamptz NOT NULL, -- when a job that this retires leaves the reports
  kind text NOT NULL,
  expression text NOT NULL,
  zone text NOT NULL,
  late_us bigint NOT NULL,
  description text NOT NULL,
  place text NOT NULL,
  PRIMARY KEY (task, source, since)
);

-- Version 0.2 takes these for gone, and they must not come back as due.
DELETE FROM pgsolo.schedule
WHERE replaced AND source NOT IN (SELECT source FROM pgsolo.scheduler
                                  WHERE NOT stopped AND silent_at > now());
