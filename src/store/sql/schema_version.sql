-- The schema's version.
SELECT version FROM pgsolo.schema_version;
