-- Notes an event. The first host to tell of a skipped firing has the word.
INSERT INTO pgsolo.event (task, id, time, kind, who, detail)
VALUES (:'task', :'id', coalesce(:'time', clock_timestamp()), :'kind', :'who', :'detail')
ON CONFLICT DO NOTHING;
