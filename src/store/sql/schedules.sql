-- The schedules in force, of one task or of all.
SELECT task, source, kind, expression, zone, late_us, description, host, since, seen_at, place
FROM pgsolo.schedule
WHERE (:'task'::text IS NULL OR task = :'task')
  AND (replaced IS NOT TRUE OR source IN (SELECT source FROM pgsolo.scheduler
                                          WHERE NOT stopped AND silent_at > now()));
