-- The newest items that have failed for good, and haven't been asked for again.
SELECT item, attempts, failed_at FROM pgsolo.request AS r
WHERE queue = :'queue' AND r.state = 'failed' AND NOT EXISTS (
  SELECT FROM pgsolo.request AS again
  WHERE again.item = r.item AND again.queue = r.queue AND again.state <> 'failed')
ORDER BY failed_at DESC LIMIT 100;
