-- Schedules an item's retry, or keeps it as failed. The delay doubles up to an hour. By default it
-- starts at a second, and is cut by up to half at random.
-- After take_over.sql, it does nothing if that did nothing.
UPDATE pgsolo.request
SET state = CASE WHEN attempts < attempts_allowed THEN 'waiting' ELSE 'failed' END,
    failed_at = CASE WHEN attempts >= attempts_allowed THEN now() END,
    due_at = CASE WHEN attempts < attempts_allowed THEN
      now() + interval '1 second' * coalesce(
      (SELECT least(2 ^ least(attempts - 1, 32) * first, greatest(first, 3600))
       FROM (SELECT :'retry_delay'::int8 / 1e6 AS first) AS given WHERE first IS NOT NULL),
      least(2 ^ least(attempts - 1, 12), 3600) * (1 - random() / 2)) END
WHERE id = :'request' AND last_run = :'id' AND state = 'running'
  AND NOT (:'taking_over' AND EXISTS (
    SELECT FROM pgsolo.lease
    WHERE key = ANY (:'keys') AND id = :'id' AND token = :'token' AND state = 'running'));
