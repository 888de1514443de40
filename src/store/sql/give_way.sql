-- For a note that no run depends on, and that must not wait long for a table that someone has locked.
SELECT set_config('lock_timeout', :'limit', true);
