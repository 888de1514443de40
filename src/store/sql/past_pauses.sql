-- The pauses that have ended, for these keys or for all.
SELECT key, since, until, turned_away FROM pgsolo.past_pause
WHERE :'keys'::text[] IS NULL OR key = ANY (:'keys');
