-- A crontab that arrives replaces its other versions: those with which it shares two of the host,
-- the path and a job. The path alone won't do, as many images keep their crontab in one place. It
-- also replaces what launchers have said of its jobs.
WITH launchers AS (
  DELETE FROM pgsolo.schedule WHERE path IS NULL AND task = ANY (:'tasks'))
UPDATE pgsolo.schedule SET replaced = true
WHERE source <> :'source' AND NOT replaced AND source = ANY (ARRAY(
  SELECT source FROM pgsolo.scheduler
  WHERE host = :'host' AND path = :'path' AND path <> '-' AND prefix = :'prefix'
  UNION
  SELECT source FROM pgsolo.schedule
  WHERE task = ANY (:'tasks')
    AND (path = :'path' OR source IN (SELECT source FROM pgsolo.scheduler WHERE host = :'host'))));
