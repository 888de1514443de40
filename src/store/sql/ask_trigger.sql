-- Asks for a run of a crontab's job. A request that hasn't started stands for this one too, if it is
-- only seconds old or a launcher waits. The id is the time, so that all schedulers agree on the
-- firing that it comes before.
INSERT INTO pgsolo.trigger AS t (task, id, asked_at)
VALUES (:'task', (extract(epoch FROM clock_timestamp()) * 1000000)::int8, now())
ON CONFLICT (task) DO UPDATE
SET asked_at = now(), refusal = NULL, exit_code = NULL,
    id = CASE
      WHEN t.refusal IS NULL
       AND NOT EXISTS (SELECT FROM pgsolo.once
                       WHERE task = t.task AND key = 'trigger-' || t.id AND attempts > 0)
       AND (t.asked_at > now() - interval '10 seconds'
            OR EXISTS (SELECT FROM pgsolo.lease
                       WHERE key = :'key' AND state = 'waiting' AND ended_by IS NULL
                         AND renewed_at > now() - length_us * interval '1 microsecond'))
      THEN t.id ELSE greatest(excluded.id, t.id + 1) END
RETURNING id;
