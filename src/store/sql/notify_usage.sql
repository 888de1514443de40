-- How full the server's NOTIFY queue is.
SELECT (100 * pg_notification_queue_usage())::int AS percent;
