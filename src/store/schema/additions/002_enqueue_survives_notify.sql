-- As in version 1, but the notification can't fail the caller's transaction. A full NOTIFY queue
-- would do that at the commit, where nothing can catch it, so none is sent once the queue is half
-- full. Workers poll as well.
CREATE OR REPLACE FUNCTION pgsolo.enqueue(queue text, item text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $function$
DECLARE
  name text;
  waiting bigint[];
  spare bigint;
BEGIN
  FOREACH name IN ARRAY ARRAY[queue, item] LOOP
    IF name IS NULL OR octet_length(convert_to(name, 'UTF8')) NOT BETWEEN 1 AND 200
       OR encode(convert_to(name, 'UTF8'), 'hex') ~ '^(..)*([01].|7f|c2[89].)' THEN
      RAISE EXCEPTION 'pgsolo: a queue or an item is 1 to 200 bytes with no control characters'
        USING ERRCODE = 'invalid_parameter_value';
    END IF;
  END LOOP;
  waiting := ARRAY(SELECT r.id FROM pgsolo.request r
                   WHERE r.item = enqueue.item AND r.queue = enqueue.queue
                     AND r.state = 'waiting' AND r.attempts = 0 ORDER BY r.id + 0);
  -- At a stricter level, locking a row that a worker has taken would fail the transaction.
  IF cardinality(waiting) > 1 AND current_setting('transaction_isolation') = 'read committed' THEN
    SELECT r.id INTO spare FROM pgsolo.request r
    WHERE r.id = ANY (waiting[2:]) AND r.state = 'waiting' LIMIT 1 FOR SHARE SKIP LOCKED;
  END IF;
  IF spare IS NULL THEN
    INSERT INTO pgsolo.request (queue, item, state, due_at, attempts)
    VALUES (queue, item, 'waiting', clock_timestamp(), 0);
  END IF;
  BEGIN
    PERFORM pg_notify('pgsolo_queue_' || pgsolo.lock_key(queue), '') WHERE pg_notification_queue_usage() < 0.5;
  EXCEPTION WHEN insufficient_privilege THEN
    NULL;
  END;
  RETURN cardinality(waiting) = 0;
END
$function$;
