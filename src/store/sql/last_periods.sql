-- When each task's newest period ended. A period's key is its start, so the keys sort by time.
SELECT name, key, period_end FROM unnest(:'tasks'::text[]) AS name, LATERAL (
  SELECT key, period_end FROM pgsolo.once WHERE task = name AND period_end IS NOT NULL
  ORDER BY key DESC LIMIT 1) AS newest;
