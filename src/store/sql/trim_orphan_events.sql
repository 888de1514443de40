-- Drops the old events that no run will prune: those of freezes, and of tasks that were removed.
DELETE FROM pgsolo.event
WHERE time < now() - :'retention' * interval '1 microsecond'
  AND task NOT IN (SELECT name FROM pgsolo.task WHERE name IS NOT NULL);
