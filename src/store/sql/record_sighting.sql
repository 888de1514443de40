-- Notes when this host first saw a promoted timeline.
INSERT INTO pgsolo.sighting (timeline, clock, boot_us, seen_at)
SELECT :'timeline', :'clock', :'now_us', now() WHERE pg_postmaster_start_time() = :'server'
ON CONFLICT DO NOTHING;
