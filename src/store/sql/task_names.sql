-- All tasks and queues. A queue has no row in pgsolo.task until a worker has looked at it.
SELECT name FROM pgsolo.task WHERE name IS NOT NULL UNION SELECT queue FROM pgsolo.request;
