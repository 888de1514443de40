-- After a claim, in its transaction. Raises the task's order if the claim has succeeded, and returns
-- what the claim did.
WITH run AS (
  SELECT since FROM pgsolo.lease WHERE key = :'key' AND id = :'id' AND state = 'running' AND since = now()),
raised AS (
  UPDATE pgsolo.task SET highest_order = greatest(highest_order, :'order')
  WHERE key = :'key' AND EXISTS (SELECT FROM run))
SELECT since FROM run;
