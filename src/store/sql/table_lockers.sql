-- The sessions whose locks on pgsolo's tables keep runs from writing, or that are waiting for one.
SELECT DISTINCT l.pid, c.relname
FROM pg_locks AS l JOIN pg_class AS c ON c.oid = l.relation JOIN pg_namespace AS n ON n.oid = c.relnamespace
WHERE l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
  AND n.nspname = 'pgsolo' AND c.relkind = 'r'
  AND l.mode IN ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')
ORDER BY l.pid, c.relname;
