-- The requests that have neither started nor been refused. One that no scheduler takes up soon lapses.
SELECT task, id FROM pgsolo.trigger AS t
WHERE refusal IS NULL AND asked_at > now() - interval '10 minutes'
  AND NOT EXISTS (SELECT FROM pgsolo.once WHERE task = t.task AND key = 'trigger-' || t.id AND attempts > 0);
