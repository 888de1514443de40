-- Whether this role may change the schema. Trying would put an error into the server's log each time.
SELECT pg_has_role(relowner, 'USAGE') AND has_schema_privilege(relnamespace, 'CREATE') AS allowed
FROM pg_class WHERE oid = 'pgsolo.schema_version'::regclass;
