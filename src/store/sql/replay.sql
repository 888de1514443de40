-- On a standby, the time of the last change that has reached it.
SELECT pg_is_in_recovery() AS standby, pg_last_xact_replay_timestamp() AS replayed_at;
