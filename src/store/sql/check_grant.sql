-- Whether a grant has had its effect. A role that may not grant gets only a warning.
SELECT has_schema_privilege(:'role', 'pgsolo', 'USAGE')
       AND has_table_privilege(:'role', 'pgsolo.lease', 'DELETE') AS granted;
