-- Notifies a queue's idle workers, as pgsolo.enqueue does.
SELECT pg_notify('pgsolo_queue_' || :'key', '');
