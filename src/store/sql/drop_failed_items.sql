-- Drops one of a queue's items that had failed for good by a given time, or all of them.
WITH dropped AS (
  DELETE FROM pgsolo.request
  WHERE queue = :'queue' AND state = 'failed' AND failed_at <= :'time'
    AND (:'item'::text IS NULL OR item = :'item')
  RETURNING item)
SELECT count(DISTINCT item) AS items FROM dropped;
