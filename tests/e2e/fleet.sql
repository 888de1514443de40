-- Two made-up days of a small fleet, with a task in each state, for the tests of the page.
SELECT setseed(0.5);
CREATE TEMP TABLE job AS
SELECT name, about, expression, every::interval, took::interval, shift::interval,
       coalesce(quiet::interval, '0') AS quiet, fails
FROM (VALUES
  ('backup', 'Dump to object storage', '30 */6 * * *', '6h', '47m', '30m', '7h', 'never'),
  ('billing/invoices', 'Send the day''s invoices', '0 6 * * *', '24h', '18m', '6h', NULL, 'never'),
  ('billing/sync-ledger', 'Fetch payments from the bank', '15 * * * *', '1h', '3m', '15m', NULL, 'lately'),
  ('cache-warm', '', '*/5 * * * *', '5m', '20s', '0', NULL, 'never'),
  ('digest', 'Mail the activity digest', '0 */4 * * *', '4h', '9m', '0', '9h', 'never'),
  ('search-index', 'Rebuild what has changed', '*/30 * * * *', '30m', '4m', '0', NULL, 'once'),
  ('sessions-expire', '', '0 */2 * * *', '2h', '40s', '0', NULL, 'gap'),
  ('deploy', 'Production releases', NULL, '5h', '12m', '70m', '1h', 'never'),
  ('scheduler', 'celery beat', NULL, NULL, NULL, NULL, NULL, NULL),
  ('video-transcode', '', NULL, '7h', '95m', '0', '3h', 'never')
) AS jobs (name, about, expression, every, took, shift, quiet, fails);

INSERT INTO pgsolo.run (task, token, host, os_user, pid, program, started_at, waited_us, ended_at, outcome, exit_code)
SELECT name, extract(epoch FROM start) * 1000000, 'web-' || 1 + (random() * 2)::int, 'app', 4000 + random() * 900, 'sh', start, 0,
       least(start + took * (0.7 + random() / 2) / (1 + failed::int), now()),
       CASE WHEN failed THEN 'failed' ELSE 'succeeded' END, 3 * failed::int
FROM job, generate_series(date_trunc('day', now(), 'UTC') - interval '2 days' + shift, now() - quiet, every) AS start,
     LATERAL (SELECT fails = 'lately' AND start > now() - interval '3h'
                  OR fails = 'once' AND now() - start BETWEEN '13h' AND '13h 30m' AS failed) AS fate
WHERE NOT (fails = 'gap' AND now() - start BETWEEN '15h' AND '19h');

INSERT INTO pgsolo.task (key, name, token, timeline, longest_bound_us, is_queue, tidied_at, succeeded, failed, timed_out,
                         stopped, lost, last_outcome, last_success_at)
SELECT pgsolo.lock_key(name), name, coalesce(max(token), 0), '', 0, false, now(), count(*) FILTER (WHERE exit_code = 0),
       count(*) FILTER (WHERE exit_code <> 0), 0, 0, 0, (array_agg(outcome ORDER BY token DESC))[1],
       max(ended_at) FILTER (WHERE exit_code = 0)
FROM job LEFT JOIN pgsolo.run ON task = name GROUP BY name;
UPDATE pgsolo.task SET paused_at = now() - interval '9h', paused_by = 'ops@web-1', pause_note = 'the mail provider is being changed'
WHERE name = 'digest';

INSERT INTO pgsolo.schedule (task, source, kind, expression, zone, late_us, description, host, since, seen_at, path, place)
SELECT name, 'a', CASE WHEN expression IS NOT NULL THEN 'firings' WHEN every IS NULL THEN 'always' ELSE 'unstated' END,
       coalesce(expression, ''), 'UTC', 300000000, about, 'web-1', now() - CASE WHEN every IS NULL THEN interval '31h' ELSE '2 days' END, now(),
       path, path || ':' || 2 * row_number() OVER ()
FROM job, LATERAL (SELECT CASE WHEN expression IS NOT NULL THEN '/etc/jobs.cron' END AS path) AS crontab;

INSERT INTO pgsolo.lease (key, id, token, state, task, keys, mode, slots, latest, host, os_user, pid, program, note, since,
                          waited_us, length_us, bound_us, renewals, renewed_at)
SELECT pgsolo.lock_key(task), pid, CASE state WHEN 'running' THEN extract(epoch FROM since) * 1000000 ELSE 0 END, state, task,
       pgsolo.lock_key(task), 'exclusive', 0, false, host, 'app', pid, 'sh', note, since, 0, 1800000000, 1810000000, 9,
       now() - silence::interval
FROM (VALUES ('scheduler', 'running', 'web-2', 911, NULL, '31h', '2s'),
             ('scheduler', 'waiting', 'web-1', 874, NULL, '31h', '1s'),
             ('deploy', 'running', 'ci-4', 5120, 'v2.31', '8m', '5s'),
             ('video-transcode', 'running', 'web-3', 7301, NULL, '70m', '19m')) AS leases (task, state, host, pid, note, age, silence),
     LATERAL (SELECT now() - age::interval AS since) AS start;

INSERT INTO pgsolo.scheduler (id, host, pid, version, zone, path, prefix, crontab, source, jobs, seen_at, silent_at, stopped)
SELECT n, 'web-' || n, 640 + 17 * n, '0.2.0', 'UTC', '/etc/jobs.cron', '', '5c1e07ab', 'a', 7, seen, seen + interval '15m', false
FROM generate_series(1, 3) AS n, LATERAL (SELECT now() - CASE n WHEN 3 THEN interval '19m' ELSE n * interval '2s' END AS seen) AS last;

INSERT INTO pgsolo.event (task, id, time, kind, who, detail)
SELECT 'billing/sync-ledger', n, now() - n * interval '97m', 'triggered', 'ops@web-1', 'number ' || n FROM generate_series(1, 22) AS n;

INSERT INTO pgsolo.output (task, token, position, bytes, final)
SELECT task, token, 0, E'fetching page 1 of 3\nfetching page 2 of 3\nerror: the bank answered 502 Bad Gateway\n', true
FROM pgsolo.run WHERE exit_code <> 0;
