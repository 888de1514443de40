-- How a once-key has fared.
SELECT done, attempts FROM pgsolo.once WHERE task = :'task' AND key = :'key';
