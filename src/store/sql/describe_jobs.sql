-- After record_jobs.sql: what the schema of version 0.2 has no place for.
UPDATE pgsolo.schedule AS s SET zone_rule = job.zone_rule
FROM unnest(:'tasks'::text[], :'zone_rules'::text[]) AS job (task, zone_rule)
WHERE s.task = job.task AND source = :'source' AND s.zone_rule IS NULL;
