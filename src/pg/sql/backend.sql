-- Which backend answers. Behind a transaction pooler, that changes.
SELECT pg_backend_pid() AS pid;
