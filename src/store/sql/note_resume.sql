-- Before resume.sql. What fell due until now is not to be caught up.
UPDATE pgsolo.task SET resumed_at = now() WHERE key = :'key' AND paused_at IS NOT NULL;
