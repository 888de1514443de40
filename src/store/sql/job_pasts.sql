-- Since when each job of a crontab has had its schedule.
SELECT name, (SELECT since FROM pgsolo.schedule WHERE task = name AND source = :'source')
FROM unnest(:'tasks'::text[]) AS name;
