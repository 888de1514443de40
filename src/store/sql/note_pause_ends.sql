-- Before pauses are ended: keeps their spans. That is for all of them at a resume, and otherwise for
-- those whose time is over. Spans that no firing can need any more are dropped.
WITH dropped AS (
  DELETE FROM pgsolo.past_pause AS p
  WHERE key = ANY (:'keys') AND until < greatest(
    now() - interval '400 days',
    (SELECT last_success_at - interval '7 days' FROM pgsolo.task WHERE key = p.key)))
INSERT INTO pgsolo.past_pause (key, paused_at, turned_away, since, until)
SELECT key, paused_at, false, paused_at, CASE WHEN :'resumed' THEN now() ELSE paused_until END
FROM pgsolo.task
WHERE key = ANY (:'keys') AND paused_at IS NOT NULL
  AND (:'resumed' OR timed_pause_at = paused_at AND paused_until <= now())
ON CONFLICT DO NOTHING;
