DO $pgsolo$
-- Creates the schema, or makes the additions that it lacks. It is safe to run again, from any
-- number of hosts at once, and beside running jobs. If it can't have a table's lock at once, it
-- fails and changes nothing.
DECLARE
  additions_made integer;
  old_relations oid[];
  old_lock_timeout text := current_setting('lock_timeout');
  command text;
BEGIN
-- IF NOT EXISTS would race with other first runs, and asks for the privilege even when the schema
-- is there. The lock's key spells "pgsolo".
PERFORM pg_advisory_xact_lock(1885827951, 27759);
IF NOT EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = 'pgsolo') THEN
  CREATE SCHEMA pgsolo;
END IF;
IF NOT EXISTS (SELECT FROM pg_catalog.pg_tables
               WHERE schemaname = 'pgsolo' AND tablename = 'schema_version') THEN
  CREATE TABLE pgsolo.schema_version (version integer PRIMARY KEY);
  INSERT INTO pgsolo.schema_version (version) VALUES (0);
END IF;

IF (SELECT version FROM pgsolo.schema_version) < 1 THEN
@VERSION_1@
UPDATE pgsolo.schema_version SET version = 1;
END IF;

-- While the table has no such column, the name means the one outside.
SELECT (SELECT additions FROM pgsolo.schema_version) INTO additions_made
FROM (SELECT 0 AS additions) AS released;
IF additions_made >= @COUNT@ THEN
  RETURN;
END IF;

-- A lock that waits makes all later ones wait behind it, so it mustn't wait long.
PERFORM set_config('lock_timeout', '100ms', true);
old_relations := ARRAY(SELECT oid FROM pg_catalog.pg_class WHERE relnamespace = 'pgsolo'::regnamespace);
@ADDITIONS@
UPDATE pgsolo.schema_version SET additions = @COUNT@;

-- Whoever runs this, a new table gets the owner and the grants of pgsolo.run. A role that may read
-- that may also read the sequences, as pg_dump does.
FOR command IN
  SELECT format('ALTER TABLE %s OWNER TO %s', added.oid::regclass, model.relowner::regrole)
  FROM pg_catalog.pg_class AS added, pg_catalog.pg_class AS model
  WHERE model.oid = 'pgsolo.run'::regclass AND added.relnamespace = model.relnamespace
    AND added.relkind = 'r' AND added.oid <> ALL (old_relations) AND added.relowner <> model.relowner
LOOP
  EXECUTE command;
END LOOP;
FOR command IN
  SELECT format('GRANT %s ON %s TO %s', privilege_type, added.oid::regclass,
                CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
  FROM pg_catalog.pg_class AS added, pg_catalog.pg_class AS model, aclexplode(model.relacl)
  WHERE model.oid = 'pgsolo.run'::regclass AND added.relnamespace = model.relnamespace
    AND grantee <> model.relowner
    AND (added.relkind = 'r' AND added.oid <> ALL (old_relations)
         OR added.relkind = 'S' AND privilege_type = 'SELECT')
LOOP
  EXECUTE command;
END LOOP;
-- Captured output is not for roles that only read, whatever those grants or default privileges say.
FOR command IN
  SELECT DISTINCT format('REVOKE ALL ON pgsolo.output FROM %s',
                         CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
  FROM pg_catalog.pg_class, aclexplode(relacl)
  WHERE oid = to_regclass('pgsolo.output') AND oid <> ALL (old_relations) AND grantee <> relowner
    AND NOT has_table_privilege(grantee, 'pgsolo.run', 'INSERT')
LOOP
  EXECUTE command;
END LOOP;

PERFORM set_config('lock_timeout', old_lock_timeout, true);
END
$pgsolo$
