-- Each task's newest period up to some time. A period's key is its start, so the keys sort by time.
SELECT name, key, period_end FROM unnest(:'tasks'::text[]) AS name, LATERAL (
  SELECT key, period_end FROM pgsolo.once WHERE task = name AND period_end IS NOT NULL AND key <= :'up_to'
  ORDER BY key DESC LIMIT 1) AS newest;
