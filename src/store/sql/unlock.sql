-- Frees all of the session's advisory locks, however often it has taken each.
SELECT pg_advisory_unlock_all();
