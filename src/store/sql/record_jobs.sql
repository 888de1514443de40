-- Notes a crontab's jobs. A job keeps its `since` from version to
-- version while its schedule stays the same. A scheduler that is on record but has lost its jobs
-- was taken for dead after its version had been replaced.
INSERT INTO pgsolo.schedule (task, source, kind, expression, zone, late_us, description, host, since,
                             seen_at, path, place, firing, replaced)
SELECT task, :'source', kind, expression, zone, late_us, description, :'host',
       (SELECT coalesce(min(since), now()) FROM pgsolo.schedule AS known
        WHERE known.task = job.task AND (known.kind, known.expression, known.zone, known.firing)
                                      = (job.kind, job.expression, job.zone, job.firing)),
       now(), :'path', place, firing,
       NOT :'arrives' AND EXISTS (SELECT FROM pgsolo.scheduler WHERE id = :'id')
FROM unnest(:'tasks'::text[], :'kinds'::text[], :'expressions'::text[], :'zones'::text[],
            :'lates'::int8[], :'descriptions'::text[], :'places'::text[], :'firings'::text[])
  AS job (task, kind, expression, zone, late_us, description, place, firing)
ORDER BY task
ON CONFLICT (task, source) DO UPDATE
SET replaced = false, host = excluded.host, seen_at = now(), path = excluded.path,
    place = excluded.place
WHERE :'arrives';
