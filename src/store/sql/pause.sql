-- Keeps new runs of a task from starting.
UPDATE pgsolo.task
SET paused_at = coalesce(paused_at, now()), paused_by = :'who', pause_note = coalesce(:'note', pause_note)
WHERE key = :'key';
