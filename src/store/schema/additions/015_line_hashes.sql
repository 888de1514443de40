-- A hash of a job's line and options, by which hosts' crontabs are compared. No command is stored.
ALTER TABLE pgsolo.schedule ADD COLUMN line_hash text;
