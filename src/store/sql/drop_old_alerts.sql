-- Drops what a channel has failed to take for the whole retention, and the channels that nobody has
-- served for as long, and at least a day.
WITH channels AS (
  DELETE FROM pgsolo.channel
  WHERE id <> :'channel'
    AND seen_at < now() - greatest(:'retention' * interval '1 microsecond', interval '1 day'))
DELETE FROM pgsolo.alert
WHERE channel = :'channel' AND made_at < now() - :'retention' * interval '1 microsecond'
RETURNING task;
