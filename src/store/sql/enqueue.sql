-- Asks for items in their order, and counts those that weren't waiting already. The command line has
-- no changes that a run must see, so unlike pgsolo.enqueue it needs no second request for those.
WITH added AS (
  INSERT INTO pgsolo.request (queue, item, state, due_at, attempts)
  SELECT :'queue', asked, 'waiting', statement_timestamp(), 0
  FROM unnest(:'items'::text[]) WITH ORDINALITY AS list (asked, place)
  WHERE NOT EXISTS (SELECT FROM pgsolo.request
                    WHERE item = asked AND queue = :'queue' AND state = 'waiting' AND attempts = 0 OFFSET 0)
  ORDER BY place
  RETURNING 1)
SELECT count(*) AS added FROM added;
