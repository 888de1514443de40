-- A success removes the request. If the run's lease has ended already, finish.late.sql decides that.
DELETE FROM pgsolo.request WHERE id = :'request' AND last_run = :'id'
  AND EXISTS (SELECT FROM pgsolo.lease
              WHERE key = :'key' AND id = :'id' AND token = :'token' AND state = 'running' FOR NO KEY UPDATE);
