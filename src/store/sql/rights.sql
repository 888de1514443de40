-- What this role may do with the schema, from the catalogs, which any role may read. Runs need
-- only the tables of version 1.
SELECT count(c.oid) > 0 AS present,
       coalesce(bool_and(has_schema_privilege(n.oid, 'CREATE')),
                has_database_privilege(current_database(), 'CREATE')) AS creates,
       bool_and(has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')) AS reads,
       bool_and(c.relname = 'schema_version' OR has_table_privilege(c.oid, 'INSERT')
                AND has_table_privilege(c.oid, 'UPDATE') AND has_table_privilege(c.oid, 'DELETE')) AS writes
FROM pg_namespace AS n LEFT JOIN pg_class AS c ON c.relnamespace = n.oid
  AND c.relname IN ('schema_version', 'task', 'lease', 'run', 'once', 'timeline', 'request')
WHERE n.nspname = 'pgsolo';
