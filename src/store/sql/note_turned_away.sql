-- A pause has turned away a period's run, and so excuses that period. The periods between its first
-- and its last such run lie inside it. A freeze never ends on the task's own key, so the task's old
-- spans are dropped here too.
WITH dropped AS (
  DELETE FROM pgsolo.past_pause
  WHERE key = :'key' AND paused_at <> :'paused_at'
    AND until < (SELECT last_success_at - interval '7 days' FROM pgsolo.task WHERE key = :'key'))
INSERT INTO pgsolo.past_pause AS p (key, paused_at, turned_away, since, until)
VALUES (:'key', :'paused_at', true, :'since', :'until')
ON CONFLICT (key, paused_at, turned_away) DO UPDATE
SET since = least(p.since, excluded.since), until = greatest(p.until, excluded.until);
