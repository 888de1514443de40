-- Marks a once-key as done, unless the run's lease has ended already. A copy of this write that
-- arrives late must not undo a forget. The key's row may have been lost in a failover.
INSERT INTO pgsolo.once (task, key, attempts, done) SELECT :'task', :'once', 1, true
WHERE EXISTS (SELECT FROM pgsolo.lease
              WHERE key = :'key' AND id = :'id' AND token = :'token' AND state = 'running' FOR NO KEY UPDATE)
ON CONFLICT (task, key) DO UPDATE SET done = true;
