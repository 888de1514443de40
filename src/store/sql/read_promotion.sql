-- How much of the wait after a promotion has passed, and how long it may have to be. A token is the
-- time of its claim.
SELECT (SELECT age_us FROM pgsolo.timeline WHERE timeline = :'timeline'),
       (SELECT max(longest_bound_us) FROM pgsolo.task WHERE token > :'cutoff_us') AS longest_bound_us
WHERE pg_postmaster_start_time() = :'server';
