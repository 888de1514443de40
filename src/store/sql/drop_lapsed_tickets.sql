-- Removes the waiters that have stopped showing that they are alive. A --latest one stays for a
-- day: if its launcher thaws, it must learn that it was replaced, and not come back as the newest.
DELETE FROM pgsolo.lease
WHERE key = ANY (:'keys') AND state = 'waiting' AND NOT renewed_at > now() - length_us * interval '1 microsecond'
  AND (NOT latest OR renewed_at < now() - interval '1 day');
