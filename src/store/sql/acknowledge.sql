-- Ends the trouble that a task had at a given time.
INSERT INTO pgsolo.standing AS s (key, acked_at) VALUES (:'key', :'time')
ON CONFLICT (key) DO UPDATE SET acked_at = greatest(s.acked_at, excluded.acked_at);
