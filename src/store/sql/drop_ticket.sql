-- Leaves the wait list.
DELETE FROM pgsolo.lease WHERE key = ANY (:'keys') AND id = :'id' AND state = 'waiting';
