-- After remove.sql has dropped a task: the same for the tables that version 0.2 lacks.
DELETE FROM pgsolo.standing WHERE key = :'key';
