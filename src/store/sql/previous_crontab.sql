-- The version of its crontab that a scheduler had before a reload, or its host before a restart.
SELECT source FROM pgsolo.scheduler
WHERE host = :'host' AND path = :'path' AND path <> '-' AND prefix = :'prefix'
ORDER BY id = :'id' DESC, seen_at DESC LIMIT 1;
