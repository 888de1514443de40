-- An item whose command never began is due again, and has used no attempt. A launcher keeps its id
-- from claim to claim, so only the lease with this token shows that the item is still this claim's.
UPDATE pgsolo.request SET state = 'waiting', due_at = now(), attempts = attempts - 1, last_run = NULL
WHERE id = :'request' AND last_run = :'id' AND state = 'running'
  AND EXISTS (SELECT FROM pgsolo.lease
              WHERE key = :'key' AND id = :'id' AND token = :'token' AND state = 'running' FOR NO KEY UPDATE);
