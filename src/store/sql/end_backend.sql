-- Ends the backend of one of this launcher's earlier connections, which still holds its lock.
SELECT pg_terminate_backend(:'pid', 1000);
