-- Keeps new runs from starting. A pause that is there already keeps its author and its note.
UPDATE pgsolo.task
SET paused_at = coalesce(paused_at, now()), paused_by = coalesce(paused_by, :'who'),
    pause_note = coalesce(pause_note, :'note')
WHERE key = :'key';
