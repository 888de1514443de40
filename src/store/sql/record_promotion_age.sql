-- Shares a promotion's age. Another server may have a timeline of the same name that is younger.
INSERT INTO pgsolo.timeline AS known (timeline, age_us)
SELECT :'timeline', :'age' WHERE pg_postmaster_start_time() = :'server'
ON CONFLICT (timeline) DO UPDATE SET age_us = greatest(known.age_us, excluded.age_us);
