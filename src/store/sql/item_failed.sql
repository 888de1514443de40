-- Schedules an item's retry, or keeps it as failed. The delay doubles from a second to an hour, and
-- is cut by up to half at random. After take_over.sql, it does nothing if that did nothing.
UPDATE pgsolo.request
SET state = CASE WHEN attempts < attempts_allowed THEN 'waiting' ELSE 'failed' END,
    failed_at = CASE WHEN attempts >= attempts_allowed THEN now() END,
    due_at = CASE WHEN attempts < attempts_allowed THEN
      now() + least(2 ^ least(attempts - 1, 12), 3600) * (1 - random() / 2) * interval '1 second' END
WHERE id = :'request' AND last_run = :'id' AND state = 'running'
  AND NOT (:'taking_over' AND EXISTS (
    SELECT FROM pgsolo.lease
    WHERE key = ANY (:'keys') AND id = :'id' AND token = :'token' AND state = 'running'));
