-- The schema's version, and its additions. While the table has no column for them, the name means
-- the one outside.
SELECT (SELECT version FROM pgsolo.schema_version), (SELECT additions FROM pgsolo.schema_version)
FROM (SELECT 0 AS additions) AS released;
