-- For a statement whose order is an index's. The statistics of a queue's table are always out of
-- date, and a plan that sorts reads all of it.
SELECT set_config('enable_sort', 'off', true);
