-- The tasks for which a promotion has yet to be waited out.
SELECT name, token, longest_bound_us FROM pgsolo.task WHERE name IS NOT NULL AND timeline <> :'timeline';
