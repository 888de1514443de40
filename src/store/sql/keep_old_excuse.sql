-- Before a change of excused_at: keeps a value that version 0.2 has put there.
INSERT INTO pgsolo.standing AS s (key, old_excuse)
SELECT key, excused_at FROM pgsolo.task WHERE key = ANY (:'keys') ORDER BY key
ON CONFLICT (key) DO UPDATE SET old_excuse = excluded.old_excuse
WHERE s.own_excuse IS DISTINCT FROM excluded.old_excuse;
