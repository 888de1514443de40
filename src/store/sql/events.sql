-- The newest events of one task, or of all. A firing that one host skipped and another ran was not
-- skipped.
SELECT time, task, kind, who, detail FROM pgsolo.event AS e
WHERE (:'task'::text IS NULL OR task = :'task') AND starts_with(task, :'prefix') AND time >= :'since'
  AND NOT (kind = 'skipped' AND EXISTS (SELECT FROM pgsolo.once AS o
                                        WHERE o.task = e.task AND o.key = e.id AND attempts > 0))
ORDER BY time DESC, task, id LIMIT :'limit' OFFSET :'skip';
