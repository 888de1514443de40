-- For a write to the wait list that a crash may lose, and so needn't wait for the disk.
SELECT set_config('synchronous_commit', 'off', true);
