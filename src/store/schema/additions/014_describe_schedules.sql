-- A zone's name can lie, as when a container has the host's rules mounted over those of Etc/UTC. The
-- POSIX rule at the end of the zone's file is true. The name stays, as version 0.2 loads that.
ALTER TABLE pgsolo.schedule ADD COLUMN zone_rule text;
ALTER TABLE pgsolo.past_schedule ADD COLUMN zone_rule text;
