-- Before resume.sql. For version 0.2, nothing that fell due until now is missed.
UPDATE pgsolo.task SET excused_at = now() WHERE key = :'key' AND paused_at IS NOT NULL;
