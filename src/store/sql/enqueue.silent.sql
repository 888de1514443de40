-- As enqueue.sql, with no notification, for when the server's NOTIFY queue is full. The command
-- line has no changes that a run must see, so an item that is waiting needs no second request.
WITH added AS (
  INSERT INTO pgsolo.request (queue, item, state, due_at, attempts)
  SELECT :'queue', asked, 'waiting', clock_timestamp(), 0 FROM unnest(:'items'::text[]) AS asked
  WHERE NOT EXISTS (SELECT FROM pgsolo.request
                    WHERE item = asked AND queue = :'queue' AND state = 'waiting' AND attempts = 0)
  RETURNING 1)
SELECT count(*) AS added FROM added;
