-- As record_expectation.sql, on the schema of version 0.2.
INSERT INTO pgsolo.schedule (task, source, kind, expression, zone, late_us, description, host, since,
                             seen_at)
VALUES (:'task', :'source', :'kind', :'expression', :'zone', :'late', :'description', :'host', now(),
        now())
ON CONFLICT (task, source) DO UPDATE
SET late_us = excluded.late_us, description = excluded.description, host = excluded.host,
    seen_at = now();
