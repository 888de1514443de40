-- Before pause.sql: sets when the pause ends, or that it doesn't. One that is there already is
-- never cut short.
UPDATE pgsolo.task
SET paused_until = greatest(CASE WHEN paused_at IS NOT NULL THEN paused_until END,
                            now() + :'length' * interval '1 microsecond'),
    timed_pause_at = CASE WHEN :'length'::int8 IS NOT NULL
                           AND (paused_at IS NULL OR timed_pause_at = paused_at)
                          THEN coalesce(paused_at, now()) END
WHERE key = :'key';
