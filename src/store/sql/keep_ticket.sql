-- Shows that a waiter is alive.
UPDATE pgsolo.lease SET renewed_at = now()
WHERE key = ANY (:'keys') AND id = :'id' AND state = 'waiting';
