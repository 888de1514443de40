-- After remove.sql has dropped a task: the same for the tables that version 0.2 lacks.
WITH pauses AS (DELETE FROM pgsolo.past_pause WHERE key = :'key'),
schedules AS (DELETE FROM pgsolo.past_schedule WHERE task = :'task')
DELETE FROM pgsolo.standing WHERE key = :'key';
