-- A launcher of version 0.3 or later sets this with seen_at. So a row in which they differ was last
-- written by version 0.2.
ALTER TABLE pgsolo.schedule ADD COLUMN described_at timestamptz;
UPDATE pgsolo.schedule SET described_at = seen_at WHERE path IS NULL;
