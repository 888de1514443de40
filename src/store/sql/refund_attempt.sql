-- A command that never began uses no attempt. last_run keeps this from counting twice.
UPDATE pgsolo.once SET attempts = attempts - 1, last_run = NULL
WHERE task = :'task' AND key = :'once' AND last_run = :'id';
