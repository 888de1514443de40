-- How a once-key has fared.
SELECT done, attempts, period_end FROM pgsolo.once WHERE task = :'task' AND key = :'key';
