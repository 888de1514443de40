-- The rows with these keys, or with no keys all that are paused or have been excused. While the
-- table lacks an added column, its name means the one outside.
SELECT now(), key, name, paused_at, paused_by, pause_note, t.paused_until, t.timed_pause_at, t.excused_at
FROM (SELECT NULL::timestamptz AS paused_until, NULL::timestamptz AS timed_pause_at,
             NULL::timestamptz AS excused_at) AS released,
  LATERAL (SELECT key, name, paused_at, paused_by, pause_note, paused_until, timed_pause_at, excused_at
           FROM pgsolo.task
           WHERE key = ANY (:'keys') OR :'keys'::text[] IS NULL
             AND (paused_at IS NOT NULL OR excused_at IS NOT NULL)) AS t;
