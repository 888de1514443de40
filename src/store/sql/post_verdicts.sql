-- After post_alerts.sql, if that has won its round.
WITH won AS (
  SELECT id FROM pgsolo.channel WHERE id = :'channel' AND round = :'round'::int8 + 1 AND seen_at = now()),
gone AS (
  DELETE FROM pgsolo.verdict WHERE channel = (SELECT id FROM won) AND task = ANY (:'gone'))
INSERT INTO pgsolo.verdict (channel, task, health)
SELECT id, task, health FROM won, unnest(:'told_tasks'::text[], :'verdicts'::text[]) AS given (task, health)
WHERE health <> ''
ON CONFLICT (channel, task) DO UPDATE SET health = excluded.health;
