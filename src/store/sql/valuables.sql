-- What a task has that nothing could bring back: once-keys that have no end, and items still to do.
SELECT (SELECT count(*) FROM pgsolo.once WHERE task = :'task' AND period_end IS NULL) AS keys,
       (SELECT count(DISTINCT item) FROM pgsolo.request WHERE queue = :'task' AND state <> 'failed') AS items;
