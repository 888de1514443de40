-- A release whose command never began has not started, so the task gets its earlier order back. If a
-- later run shares the task, that may have started with the same order, and so it stays.
UPDATE pgsolo.task AS t SET highest_order = nullif(l.request, -1)
FROM (SELECT request, mode FROM pgsolo.lease
      WHERE key = :'key' AND id = :'id' AND token = :'token' AND state = 'running' AND request IS NOT NULL
      FOR NO KEY UPDATE) AS l
WHERE t.key = :'key' AND (l.mode = 'exclusive' OR t.token = :'token');
