-- As claim.sql, with a once-key. The key is checked again here, since a run that was taken for lost
-- can still report a success, and that moves no token.
WITH won AS (
  UPDATE pgsolo.task
  SET token = :'token', timeline = :'timeline', longest_bound_us = greatest(longest_bound_us, :'bound')
  WHERE key = :'key' AND token = :'seen_token' AND pg_postmaster_start_time() = :'server'
    AND (paused_at > :'obeys_pauses_after') IS NOT TRUE AND NOT EXISTS (
      SELECT FROM pgsolo.task AS f WHERE f.key = ANY (:'freezes') AND f.paused_at > :'obeys_pauses_after')
    AND (:'forced' OR NOT EXISTS (SELECT FROM pgsolo.once AS o
                                  WHERE o.task = :'task' AND o.key = :'once' AND o.done))
    AND (SELECT CASE WHEN :'session_lock' THEN
                  CASE WHEN :'exclusive' THEN pg_try_advisory_lock(:'key'::int8)
                       ELSE pg_try_advisory_lock_shared(:'key'::int8) END
                WHEN :'exclusive' THEN pg_try_advisory_xact_lock(:'key'::int8)
                ELSE pg_try_advisory_xact_lock_shared(:'key'::int8) END)
  RETURNING key, name, token),
ticket AS (
  DELETE FROM pgsolo.lease
  WHERE :'has_ticket' AND key = ANY (ARRAY(SELECT key FROM won)) AND id = :'id' AND state = 'waiting'),
attempt AS (
  INSERT INTO pgsolo.once AS o (task, key, attempts, done, last_run, period_end)
  SELECT :'task', :'once', 1, false, :'id', :'period_end' WHERE EXISTS (SELECT FROM won)
  ON CONFLICT (task, key) DO UPDATE SET attempts = o.attempts + 1, last_run = excluded.last_run,
    -- A key that was ever asked for with --once has no end, and is kept for ever.
    period_end = CASE WHEN o.period_end < excluded.period_end OR excluded.period_end IS NULL
                      THEN excluded.period_end ELSE o.period_end END)
INSERT INTO pgsolo.lease (key, task, token, state, since, once, item, request,
                          id, keys, mode, slots, latest, host, os_user, pid, program, note,
                          waited_us, length_us, bound_us, renewals, renewed_at)
SELECT key, name, token, 'running', now(), :'once', NULL, NULL,
       :'id', :'key_list', :'mode', :'slots', :'latest', :'host', :'os_user', :'pid', :'program', :'note',
       :'waited', :'length', :'bound', 0, now()
FROM won RETURNING since;
