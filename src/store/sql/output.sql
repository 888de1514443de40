-- A run's output, from some position on.
SELECT position, encode(bytes, 'hex') AS digits, final FROM pgsolo.output
WHERE task = :'task' AND token = :'token' AND position + length(bytes) >= :'from'
ORDER BY position;
