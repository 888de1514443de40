-- Notes what a channel is to be told, by compare-and-set on its round. Of the hosts that have seen
-- one change, only one gets its alerts in.
WITH won AS (
  INSERT INTO pgsolo.channel AS c (id, round, seen_at) VALUES (:'channel', :'round'::int8 + 1, now())
  ON CONFLICT (id) DO UPDATE SET round = excluded.round, seen_at = now() WHERE c.round = :'round'
  RETURNING id, round),
gone AS (
  DELETE FROM pgsolo.told WHERE channel = (SELECT id FROM won) AND task = ANY (:'gone')),
noted AS (
  INSERT INTO pgsolo.told (channel, task, health, failures, told_at)
  SELECT id, task, health, failures, told_at
  FROM won, unnest(:'told_tasks'::text[], :'told_healths'::text[], :'told_failures'::int8[],
                   :'told_times'::timestamptz[]) AS given (task, health, failures, told_at)
  ON CONFLICT (channel, task) DO UPDATE
  SET health = excluded.health, failures = excluded.failures, told_at = excluded.told_at)
INSERT INTO pgsolo.alert (channel, round, place, made_at, task, health, previous, since, host,
                          exit_code, text)
SELECT id, round, place, now(), task, health, previous, since, host, nullif(exit_code, '')::int, text
FROM won, unnest(:'tasks'::text[], :'healths'::text[], :'previous'::text[], :'times'::timestamptz[],
                 :'hosts'::text[], :'exit_codes'::text[], :'texts'::text[])
  WITH ORDINALITY AS given (task, health, previous, since, host, exit_code, text, place);
