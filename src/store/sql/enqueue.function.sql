-- As enqueue.sql, but slower, for a role that may only call the function.
SELECT count(*) FILTER (WHERE pgsolo.enqueue(:'queue', item)) AS added
FROM unnest(:'items'::text[]) AS item;
