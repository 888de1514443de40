-- Drops some of a task's old events. Runs do the pruning, and a task that is only skipped has none.
DELETE FROM pgsolo.event WHERE ctid = ANY (ARRAY(
  SELECT ctid FROM pgsolo.event
  WHERE task = :'task' AND time < now() - :'retention' * interval '1 microsecond'
  LIMIT 100 FOR UPDATE SKIP LOCKED));
