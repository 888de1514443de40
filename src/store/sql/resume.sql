-- Ends a pause, and returns a row if there was one.
UPDATE pgsolo.task SET paused_at = NULL, paused_by = NULL, pause_note = NULL
WHERE key = :'key' AND paused_at IS NOT NULL RETURNING key;
