-- `version` is the oldest program that may use the schema. Additions, which older programs don't
-- notice, are counted beside it.
--
-- A publication FOR ALL TABLES lets nobody update a table that has no key.
IF NOT EXISTS (SELECT FROM pg_catalog.pg_constraint
               WHERE conrelid = 'pgsolo.schema_version'::regclass AND contype = 'p') THEN
  ALTER TABLE pgsolo.schema_version ADD PRIMARY KEY (version);
END IF;
ALTER TABLE pgsolo.schema_version ADD COLUMN additions integer NOT NULL DEFAULT 0;
