-- Since when each job of a crontab has had its schedule, and until when it is excused.
SELECT job.task,
       (SELECT since FROM pgsolo.schedule WHERE task = job.task AND source = :'source'),
       (SELECT excused_at FROM pgsolo.task WHERE key = job.key)
FROM unnest(:'tasks'::text[], :'keys'::text[]) AS job (task, key);
