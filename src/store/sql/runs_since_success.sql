-- Of these tasks' newest runs, the last success and all that have started or ended since. `age` is 1
-- for the newest.
SELECT name, age, r.token, started_at, ended_at, waited_us, outcome, exit_code, host, once, item
FROM pgsolo.task AS t, LATERAL (
  SELECT token, started_at, ended_at, waited_us, outcome, exit_code, host, once, item,
         row_number() OVER newest_first AS age,
         count(*) FILTER (WHERE outcome = 'succeeded')
           OVER (newest_first ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS later_successes
  FROM (SELECT token, started_at, ended_at, waited_us, outcome, exit_code, host, once, item
        FROM pgsolo.run WHERE task = t.name ORDER BY token DESC LIMIT :'depth') AS newest
  WINDOW newest_first AS (ORDER BY token DESC)) AS r
WHERE key = ANY (:'keys') AND (later_successes = 0 OR ended_at >= last_success_at);
