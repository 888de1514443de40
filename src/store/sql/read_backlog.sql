-- When a queue's next items are due. No index finds the running ones, so they are looked for only
-- by a worker that drains, and only when nothing waits.
SELECT now(), first, next,
       CASE WHEN first IS NOT NULL THEN true
            WHEN :'draining' THEN EXISTS (SELECT FROM pgsolo.request WHERE queue = :'queue' AND state = 'running')
       END AS open
FROM (SELECT (SELECT due_at FROM pgsolo.request WHERE queue = :'queue' AND due_at IS NOT NULL
              ORDER BY due_at LIMIT 1) AS first,
             (SELECT due_at FROM pgsolo.request WHERE queue = :'queue' AND due_at > now()
              ORDER BY due_at LIMIT 1) AS next) AS due;
