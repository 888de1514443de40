-- Lets a once-key run again.
DELETE FROM pgsolo.once WHERE task = :'task' AND key = :'key' RETURNING key;
