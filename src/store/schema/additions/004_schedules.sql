-- When each task should run, as each source has it. A source is one version of a crontab, or one
-- schedule that launchers have been given. Hosts may disagree, so a task can have several.
CREATE TABLE pgsolo.schedule (
  task text COLLATE "C" NOT NULL,
  source text COLLATE "C" NOT NULL, -- a hash
  kind text NOT NULL,               -- firings, periods, always, none or unstated
  expression text NOT NULL,
  zone text NOT NULL,
  late_us bigint NOT NULL,
  description text NOT NULL,
  host text NOT NULL,               -- the last one to say so
  since timestamptz NOT NULL,       -- nothing that was due before this is missed
  seen_at timestamptz NOT NULL,
  path text,                        -- of the crontab; this and the rest are null for a launcher's
  place text,                       -- the file and the line
  firing text,                      -- the job's own schedule
  replaced boolean,                 -- by a later version; it then counts only while a scheduler has it
  PRIMARY KEY (task, source)
);

-- Each process of pgsolo cron.
CREATE TABLE pgsolo.scheduler (
  id text COLLATE "C" PRIMARY KEY,
  host text NOT NULL,
  pid bigint NOT NULL,
  version text NOT NULL,
  zone text NOT NULL,
  path text NOT NULL,
  prefix text NOT NULL,             -- that of its namespace
  crontab text NOT NULL,            -- a hash of the files
  source text COLLATE "C" NOT NULL,
  jobs bigint NOT NULL,
  seen_at timestamptz NOT NULL,
  silent_at timestamptz NOT NULL,   -- unless it is seen again by then
  stopped boolean NOT NULL
);

-- The end of the last pause, or the last time that --unless-sql found nothing to do. Nothing that
-- was due before this is missed.
ALTER TABLE pgsolo.task ADD COLUMN excused_at timestamptz;
