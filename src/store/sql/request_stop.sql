-- Asks a task's runs to stop. Their leases stay until they have.
UPDATE pgsolo.lease SET ended_by = :'who' WHERE key = :'key' AND state = 'running';
