-- After a claim, in its transaction. Raises the task's order if the claim has succeeded, and returns
-- what the claim did. The lease keeps the order from before, or -1 for none, for restore_order.sql.
WITH run AS (
  UPDATE pgsolo.lease SET request = (SELECT coalesce(highest_order, -1) FROM pgsolo.task WHERE key = :'key')
  WHERE key = :'key' AND id = :'id' AND state = 'running' AND since = now()
  RETURNING since),
raised AS (
  UPDATE pgsolo.task SET highest_order = greatest(highest_order, :'order')
  WHERE key = :'key' AND EXISTS (SELECT FROM run))
SELECT since FROM run;
