-- Shows that a scheduler is alive. It returns no row if the record is gone, or out of date.
UPDATE pgsolo.scheduler
SET seen_at = now(), silent_at = now() + :'silent_after' * interval '1 microsecond'
WHERE id = :'id' AND source = :'source' AND NOT stopped AND silent_at > now()
RETURNING id;
