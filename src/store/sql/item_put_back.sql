-- An item whose command never began is due again, and has used no attempt.
UPDATE pgsolo.request SET state = 'waiting', due_at = now(), attempts = attempts - 1
WHERE id = :'request' AND last_run = :'id' AND state = 'running';
