-- Before resume.sql. What fell due until now was not missed.
UPDATE pgsolo.task SET excused_at = now() WHERE key = :'key' AND paused_at IS NOT NULL;
