-- Drops a channel's alerts up to one that has been delivered.
DELETE FROM pgsolo.alert
WHERE channel = :'channel' AND (round, place) <= (:'round'::int8, :'place'::int8);
