-- Puts back a queue's items that are running with no lease. Across a failover, versions 0.1 and 0.2
-- can end a lease and leave its item. No index finds the running ones, so this reads the whole table.
UPDATE pgsolo.request SET state = 'waiting', due_at = now(), attempts = attempts - 1, last_run = NULL
WHERE ctid = ANY (ARRAY(
  SELECT ctid FROM pgsolo.request AS r
  WHERE queue = :'task' AND r.state = 'running' AND NOT EXISTS (
    SELECT FROM pgsolo.lease AS l WHERE key = :'key' AND l.state = 'running' AND l.item = r.item AND request = r.id)
  FOR UPDATE SKIP LOCKED))
RETURNING id;
