-- Ends the pauses whose time is over. The excuse is for version 0.2.
UPDATE pgsolo.task
SET paused_at = NULL, paused_by = NULL, pause_note = NULL, excused_at = paused_until
WHERE key = ANY (:'keys') AND timed_pause_at = paused_at AND paused_until <= now();
