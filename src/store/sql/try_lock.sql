-- Tries the advisory locks for the session. It never waits: a backend that did would hold a
-- snapshot, and stall the holder's CREATE INDEX CONCURRENTLY. It returns no row, and locks nothing,
-- on any backend but the expected one.
SELECT NOT EXISTS (
  SELECT FROM unnest(:'keys'::text[]) AS key, string_to_array(key, ',') AS part
  WHERE NOT CASE
    WHEN part[2] IS NULL AND :'exclusive' THEN pg_try_advisory_lock(part[1]::int8)
    WHEN part[2] IS NULL THEN pg_try_advisory_lock_shared(part[1]::int8)
    WHEN :'exclusive' THEN pg_try_advisory_lock(part[1]::int4, part[2]::int4)
    ELSE pg_try_advisory_lock_shared(part[1]::int4, part[2]::int4) END) AS locked
WHERE pg_backend_pid() = :'backend';
