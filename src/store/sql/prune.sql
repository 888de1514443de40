-- Drops one batch of a task's old history, periods and failed items.
--
-- A run's token is at least its start in microseconds, which lets the index find the old ones.
--
-- The periods are replaced by a mark, before which all count as done. A launcher may have read the
-- task before the mark was set, and the once-key after its row was deleted. So the token moves too,
-- and that launcher's claim fails.
WITH runs AS (
  DELETE FROM pgsolo.run WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM pgsolo.run
    WHERE task = :'task' AND token < :'cutoff_us' AND ended_at < :'cutoff' LIMIT :'batch'))
  RETURNING 1),
periods AS (
  DELETE FROM pgsolo.once WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM pgsolo.once AS o WHERE task = :'task' AND period_end < :'cutoff'
      AND NOT EXISTS (SELECT FROM pgsolo.lease WHERE key = :'key' AND once = o.key) LIMIT :'batch'))
  RETURNING period_end),
items AS (
  DELETE FROM pgsolo.request WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM pgsolo.request WHERE queue = :'task' AND failed_at < :'cutoff'
      AND (SELECT is_queue FROM pgsolo.task WHERE key = :'key') LIMIT :'batch' FOR UPDATE SKIP LOCKED))
  RETURNING 1),
counts AS (
  SELECT (SELECT count(*) FROM runs) AS runs, (SELECT count(*) FROM periods) AS periods,
         (SELECT count(*) FROM items) AS items),
marked AS (
  UPDATE pgsolo.task
  SET period_mark = greatest(period_mark, (SELECT max(period_end) FROM periods)),
      token = token + least(periods, 1),
      tidied_at = CASE WHEN greatest(runs, periods, items) < :'batch' THEN now() ELSE tidied_at END
  FROM counts WHERE key = :'key')
SELECT runs, periods, items FROM counts;
