-- Before a claim whose bound is shorter than its task's longest. Only such claims note their bounds,
-- so the last claim, if it has left no note, had the longest. That holds for version 0.1's too.
-- Pruning may have moved the token on a little.
INSERT INTO pgsolo.bound (key, bound_us, token)
SELECT key, longest_bound_us, token FROM pgsolo.task AS t
WHERE key = ANY (:'keys') AND longest_bound_us > :'bound'
  AND NOT EXISTS (SELECT FROM pgsolo.bound AS b WHERE b.key = t.key AND b.token BETWEEN t.token - 100 AND t.token)
ON CONFLICT (key, bound_us) DO UPDATE SET token = excluded.token;
