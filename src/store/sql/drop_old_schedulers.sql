-- Drops the schedulers that have been gone for longer than the retention, and at least a day.
DELETE FROM pgsolo.scheduler
WHERE silent_at < now() - greatest(:'retention' * interval '1 microsecond', interval '1 day');
