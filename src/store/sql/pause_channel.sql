-- Keeps all hosts from a receiver that has asked for a pause.
UPDATE pgsolo.channel SET not_before = now() + :'pause' * interval '1 microsecond'
WHERE id = :'channel';
