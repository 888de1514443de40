-- After prune.sql: the output of a task's runs that are gone, also those that version 0.1 pruned.
DELETE FROM pgsolo.output AS o
WHERE task = :'task' AND token < :'cutoff_us'
  AND NOT EXISTS (SELECT FROM pgsolo.run WHERE task = o.task AND token = o.token OFFSET 0)
  AND NOT EXISTS (SELECT FROM pgsolo.lease WHERE key = :'key' AND token = o.token);
