-- The items of one queue, or of each. A failed one that has been asked for again doesn't count as
-- failed, and nor does one that failed before `since`.
SELECT queue, count(DISTINCT item) FILTER (WHERE state = 'waiting') AS waiting,
       count(*) FILTER (WHERE state = 'running') AS running, min(due_at) AS first_due_at,
       count(*) FILTER (WHERE failed_at >= :'since' AND r.state = 'failed' AND NOT EXISTS (
         SELECT FROM pgsolo.request AS again
         WHERE again.item = r.item AND again.queue = r.queue AND again.state <> 'failed')) AS failed
FROM pgsolo.request AS r WHERE :'queue'::text IS NULL OR queue = :'queue' GROUP BY queue;
