-- What has become of a request: its refusal, its lease, and its last run with any retry.
SELECT now(), refusal, t.exit_code AS refusal_code,
       EXISTS (SELECT FROM pgsolo.lease WHERE key = :'key' AND state = 'waiting'
                 AND renewed_at > now() - length_us * interval '1 microsecond') AS awaited,
       (SELECT max(renewed_at + bound_us * interval '1 microsecond') FROM pgsolo.lease
        WHERE key = :'key' AND state = 'running' AND once = :'once') AS lease_ends_at,
       outcome, r.exit_code, host,
       (SELECT ended_at + delay_us * interval '1 microsecond' FROM pgsolo.retry
        WHERE task = :'task' AND token = r.token
          AND ended_at + delay_us * interval '1 microsecond' < period_end) AS retry_at
FROM (SELECT) AS one
LEFT JOIN pgsolo.trigger AS t ON t.task = :'task' AND t.id = :'id'
LEFT JOIN (SELECT token, outcome, exit_code, host, ended_at FROM pgsolo.run
           WHERE task = :'task' AND token > :'id'::int8 - 3600000000 AND once = :'once'
           ORDER BY token DESC LIMIT 1) AS r ON true;
