-- After that claim, in its transaction. Notes its bound, and forgets those that no claim has had
-- within the retention, unless a run still has them. It returns what the claim did.
WITH run AS (
  SELECT key, token, since, item, request, token - :'retention' AS cutoff FROM pgsolo.lease
  WHERE key = ANY (:'keys') AND id = :'id' AND state = 'running' AND since = now()),
noted AS (
  INSERT INTO pgsolo.bound (key, bound_us, token) SELECT key, :'bound', token FROM run
  ON CONFLICT (key, bound_us) DO UPDATE SET token = excluded.token),
forgotten AS (
  DELETE FROM pgsolo.bound AS b USING run WHERE b.key = run.key AND b.token <= cutoff AND bound_us <> :'bound'),
lowered AS (
  UPDATE pgsolo.task AS t
  SET longest_bound_us = greatest(
        (SELECT max(bound_us) FROM pgsolo.bound AS b WHERE b.key = t.key AND b.token > cutoff),
        (SELECT max(bound_us) FROM pgsolo.lease AS l WHERE l.key = t.key AND l.state = 'running'))
  FROM run WHERE t.key = run.key)
SELECT token, since, item, request, (SELECT attempts FROM pgsolo.request AS r WHERE r.id = run.request) AS attempt
FROM run;
