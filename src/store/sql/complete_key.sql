-- Marks a once-key as done. Its row may have been lost in a failover.
INSERT INTO pgsolo.once (task, key, attempts, done) VALUES (:'task', :'once', 1, true)
ON CONFLICT (task, key) DO UPDATE SET done = true;
