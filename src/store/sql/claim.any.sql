-- The claim in full: several keys, a joined run, or a session behind a proxy. It follows
-- lock_tasks.sql, and takes all keys or none.
--
-- lock_keys are locked for this transaction only, which shows that no application has them. A
-- session that keeps its locks has taken them before.
--
-- Only a row with a task leaves history. The keys of --also are held, and not run. A key that is not
-- among own_keys is held by the enclosing run with that token of enclosing_tokens. Its row has a
-- once-key, if need be an empty one, which is how all versions know that it holds no task.
WITH unchanged AS (
  SELECT FROM pgsolo.task
  WHERE key = ANY (:'keys') AND token = (:'seen_tokens'::int8[])[array_position(:'keys'::text[], key)]
    AND ((paused_at > :'obeys_pauses_after') IS NOT TRUE OR key <> ALL (:'own_keys'))),
won AS (
  UPDATE pgsolo.task
  SET token = :'token', timeline = :'timeline', longest_bound_us = greatest(longest_bound_us, :'bound')
  WHERE key = ANY (:'keys') AND pg_postmaster_start_time() = :'server'
    AND NOT EXISTS (
      SELECT FROM pgsolo.task AS f WHERE f.key = ANY (:'freezes') AND f.paused_at > :'obeys_pauses_after')
    AND (SELECT count(*) FROM unchanged) = cardinality(:'keys'::text[])
    AND (:'forced' OR NOT EXISTS (SELECT FROM pgsolo.once AS o
                                  WHERE o.task = :'task' AND o.key = :'once' AND o.done))
    AND NOT EXISTS (SELECT FROM unnest(:'lock_keys'::int8[]) AS lock_key
                    WHERE NOT CASE WHEN :'exclusive' THEN pg_try_advisory_xact_lock(lock_key)
                                   ELSE pg_try_advisory_xact_lock_shared(lock_key) END)
  RETURNING key, name, token),
ticket AS (
  DELETE FROM pgsolo.lease
  WHERE :'has_ticket' AND key = ANY (ARRAY(SELECT key FROM won)) AND id = :'id' AND state = 'waiting'),
attempt AS (
  INSERT INTO pgsolo.once AS o (task, key, attempts, done, last_run, period_end)
  SELECT :'task', :'once', 1, false, :'id', :'period_end' WHERE :'once'::text IS NOT NULL
    AND EXISTS (SELECT FROM won)
  ON CONFLICT (task, key) DO UPDATE SET attempts = o.attempts + 1, last_run = excluded.last_run,
    -- A key that was ever asked for with --once has no end, and is kept for ever.
    period_end = CASE WHEN o.period_end < excluded.period_end OR excluded.period_end IS NULL
                      THEN excluded.period_end ELSE o.period_end END)
INSERT INTO pgsolo.lease (key, task, token, state, since, once, item, request,
                          id, keys, mode, slots, latest, host, os_user, pid, program, note,
                          waited_us, length_us, bound_us, renewals, renewed_at)
SELECT key, CASE WHEN key = :'key' AND key = ANY (:'own_keys') THEN name END, token, 'running', now(),
       coalesce(CASE WHEN key = :'key' THEN :'once' END, CASE WHEN key <> ALL (:'own_keys') THEN '' END), NULL,
       nullif((:'enclosing_tokens'::int8[])[array_position(:'keys'::text[], key)], 0),
       :'id', :'key_list', :'mode', :'slots', :'latest', :'host', :'os_user', :'pid', :'program', :'note',
       :'waited', :'length', :'bound', 0, now()
FROM won RETURNING since;
