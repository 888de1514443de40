-- The claim of one task, with no once-key. Most runs take this one, and on a cold backend each
-- further table or function costs time.
--
-- It is a compare-and-set on the token. A session's lock outlasts a claim that fails. A pooled
-- launcher locks for this transaction only, which shows that no application has the key.
WITH won AS (
  UPDATE pgsolo.task
  SET token = :'token', timeline = :'timeline', longest_bound_us = greatest(longest_bound_us, :'bound')
  WHERE key = :'key' AND token = :'seen_token' AND pg_postmaster_start_time() = :'server'
    AND (paused_at > :'obeys_pauses_after') IS NOT TRUE AND NOT EXISTS (
      SELECT FROM pgsolo.task AS f WHERE f.key = ANY (:'freezes') AND f.paused_at > :'obeys_pauses_after')
    AND (SELECT CASE WHEN :'session_lock' THEN
                  CASE WHEN :'exclusive' THEN pg_try_advisory_lock(:'key'::int8)
                       ELSE pg_try_advisory_lock_shared(:'key'::int8) END
                WHEN :'exclusive' THEN pg_try_advisory_xact_lock(:'key'::int8)
                ELSE pg_try_advisory_xact_lock_shared(:'key'::int8) END)
  RETURNING key, name, token),
ticket AS (
  DELETE FROM pgsolo.lease
  WHERE :'has_ticket' AND key = ANY (ARRAY(SELECT key FROM won)) AND id = :'id' AND state = 'waiting')
INSERT INTO pgsolo.lease (key, task, token, state, since, once, item, request,
                          id, keys, mode, slots, latest, host, os_user, pid, program, note,
                          waited_us, length_us, bound_us, renewals, renewed_at)
SELECT key, name, token, 'running', now(), NULL, NULL, NULL,
       :'id', :'key_list', :'mode', :'slots', :'latest', :'host', :'os_user', :'pid', :'program', :'note',
       :'waited', :'length', :'bound', 0, now()
FROM won RETURNING since;
