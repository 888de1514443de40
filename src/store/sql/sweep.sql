-- Deletes the ended leases that no fenced transaction pins any more.
DELETE FROM pgsolo.lease WHERE ctid = ANY (ARRAY(
  SELECT ctid FROM pgsolo.lease WHERE key = ANY (:'keys') AND state = 'ended' FOR UPDATE SKIP LOCKED))
RETURNING key;
