-- How many alerts a channel has yet to get, and until when its receiver has asked for a pause.
SELECT count(*) AS alerts,
       (SELECT not_before FROM pgsolo.channel WHERE id = :'channel' AND not_before > now()) AS paused_until
FROM pgsolo.alert WHERE channel = :'channel';
