-- Asks for items as an application would, and counts those that weren't waiting already.
SELECT count(*) FILTER (WHERE pgsolo.enqueue(:'queue', item)) AS added
FROM unnest(:'items'::text[]) AS item;
