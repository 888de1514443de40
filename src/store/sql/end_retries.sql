-- After lock_tasks.sql: calls off the next attempts of these once-keys, by ending their time. A
-- launcher may have read the retry already, so the token moves too, and its claim fails.
WITH ended AS (
  UPDATE pgsolo.retry SET period_end = '-infinity'
  WHERE task = :'task' AND period_end <> '-infinity' AND run IN (
    SELECT last_run FROM pgsolo.once WHERE task = :'task' AND key = ANY (:'once_keys') AND NOT done)
  RETURNING token)
UPDATE pgsolo.task SET token = token + 1 WHERE key = :'key' AND EXISTS (SELECT FROM ended);
