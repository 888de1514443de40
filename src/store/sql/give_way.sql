-- For a note that no run depends on, and that must not wait for a table that someone has locked.
SELECT set_config('lock_timeout', '100ms', true);
