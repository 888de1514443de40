-- After a claim, in its transaction. Notes when to try again if the claim has succeeded, and returns
-- what the claim did.
WITH run AS (
  SELECT since FROM pgsolo.lease WHERE key = :'key' AND id = :'id' AND state = 'running' AND since = now()),
noted AS (
  INSERT INTO pgsolo.retry (task, token, run, delay_us, period_end)
  SELECT :'task', :'token', :'id', :'delay', coalesce(:'period_end'::timestamptz, 'infinity') FROM run
  ON CONFLICT (task, token) DO UPDATE SET run = excluded.run)
SELECT since FROM run;
