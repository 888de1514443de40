-- How long ago that was. Machines that are cloned from one snapshot share a boot id but not a clock,
-- so no more time counts than has passed on the server too.
SELECT greatest(0, least(:'now_us' - boot_us, (extract(epoch FROM now() - seen_at) * 1000000)::int8)) AS age_us
FROM pgsolo.sighting
WHERE timeline = :'timeline' AND clock = :'clock' AND pg_postmaster_start_time() = :'server';
