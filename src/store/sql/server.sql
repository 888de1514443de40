-- Which server answers.
SELECT pg_postmaster_start_time() AS server, now();
