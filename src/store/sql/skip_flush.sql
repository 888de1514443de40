-- For a write that a crash may lose, and so needn't wait for the disk.
SELECT set_config('synchronous_commit', 'off', true);
