-- A command that never began uses no attempt. last_run keeps this from counting twice. A launcher
-- keeps its id from claim to claim, so only the lease with this token shows that the attempt is
-- still this claim's.
UPDATE pgsolo.once SET attempts = attempts - 1, last_run = NULL
WHERE task = :'task' AND key = :'once' AND last_run = :'id'
  AND EXISTS (SELECT FROM pgsolo.lease
              WHERE key = :'key' AND id = :'id' AND token = :'token' AND state = 'running' FOR NO KEY UPDATE);
