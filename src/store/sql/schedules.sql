-- The present and past schedules of one task, or of all. A replaced one whose schedulers have all
-- stopped is past, even before retire_jobs.sql has moved it.
SELECT task, source, kind, expression, zone, zone_rule, late_us, description, host, since, seen_at, place,
       replaced AND source NOT IN (SELECT source FROM pgsolo.scheduler
                                   WHERE NOT stopped AND silent_at > now()) AS orphaned,
       CASE WHEN replaced AND source NOT IN (SELECT source FROM pgsolo.scheduler WHERE NOT stopped)
            THEN now() END AS until,
       NULL::timestamptz AS listed_until, line_hash
FROM pgsolo.schedule WHERE :'task'::text IS NULL OR task = :'task'
UNION ALL
SELECT task, source, kind, expression, zone, zone_rule, late_us, description, '', since, until, place,
       false, until, listed_until, NULL
FROM pgsolo.past_schedule WHERE :'task'::text IS NULL OR task = :'task';
