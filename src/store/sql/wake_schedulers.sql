-- Notifies the schedulers that a job has been triggered. They poll too.
SELECT pg_notify('pgsolo_triggers', '');
