-- Every run starts on a backend with cold caches, where each default, check and index costs
-- time. So the tables that a run touches have few of them.

-- A row for each lock key. Claims of one key are ordered by updating its token.
CREATE TABLE pgsolo.task (
  key text COLLATE "C" PRIMARY KEY, -- 'N' or 'A,B'
  name text COLLATE "C",            -- null for an application's key
  token bigint NOT NULL,
  timeline text NOT NULL,           -- where it was last claimed; empty if never
  longest_bound_us bigint NOT NULL,
  is_queue boolean NOT NULL,
  paused_at timestamptz,
  paused_by text,
  pause_note text,
  period_mark timestamptz,          -- periods that ended by then are over, and need no row in once
  tidied_at timestamptz NOT NULL,
  succeeded bigint NOT NULL,
  failed bigint NOT NULL,
  timed_out bigint NOT NULL,
  stopped bigint NOT NULL,
  lost bigint NOT NULL,
  last_outcome text,
  last_duration_us bigint,
  last_success_at timestamptz
);

-- Who holds each key, and who waits for it. This, not the advisory lock, is the authority.
CREATE TABLE pgsolo.lease (
  key text COLLATE "C" NOT NULL,
  id text COLLATE "C" NOT NULL,     -- made by the launcher, and the same on all of its keys
  token bigint NOT NULL,            -- 0 while waiting
  state text NOT NULL,              -- waiting, running, or ended with a fence still open
  task text COLLATE "C",
  keys text NOT NULL,
  mode text NOT NULL,
  slots bigint NOT NULL,
  latest boolean NOT NULL,
  once text,
  item text COLLATE "C",
  request bigint,
  host text NOT NULL,
  os_user text NOT NULL,
  pid bigint NOT NULL,
  program text NOT NULL,
  note text,
  since timestamptz NOT NULL,
  waited_us bigint NOT NULL,
  length_us bigint NOT NULL,
  bound_us bigint NOT NULL,
  renewals bigint NOT NULL,
  renewed_at timestamptz NOT NULL,
  ended_by text,
  PRIMARY KEY (key, id, token)
) WITH (fillfactor = 50);

-- Runs that have ended. Tokens follow the clock, so the key is also the order in time.
CREATE TABLE pgsolo.run (
  task text COLLATE "C" NOT NULL,
  token bigint NOT NULL,
  once text,
  item text,
  host text NOT NULL,
  os_user text NOT NULL,
  pid bigint NOT NULL,
  program text NOT NULL,
  note text,
  started_at timestamptz NOT NULL,
  waited_us bigint NOT NULL,
  ended_at timestamptz NOT NULL,
  outcome text NOT NULL,
  exit_code integer,
  signal integer,
  PRIMARY KEY (task, token)
);

CREATE TABLE pgsolo.once (
  task text COLLATE "C" NOT NULL,
  key text COLLATE "C" NOT NULL,
  attempts bigint NOT NULL,
  done boolean NOT NULL,
  last_run text,                    -- the run that used the latest attempt
  period_end timestamptz,           -- null for a key that may be asked for at any time
  PRIMARY KEY (task, key)
);

-- How old each promoted timeline is known to be at least, from launchers' own clocks.
CREATE TABLE pgsolo.timeline (
  timeline text PRIMARY KEY,
  age_us bigint NOT NULL
);

-- Requests to run a queue's items. An item isn't unique here, since a unique index would make
-- workers wait for an application's open transaction. A claim merges its item's rows.
CREATE TABLE pgsolo.request (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  queue text COLLATE "C" NOT NULL,
  item text COLLATE "C" NOT NULL,
  state text NOT NULL,              -- waiting, running or failed
  due_at timestamptz,               -- null unless waiting
  attempts bigint NOT NULL,
  attempts_allowed bigint,
  last_run text,
  failed_at timestamptz
);
CREATE INDEX request_due ON pgsolo.request (queue, due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX request_item ON pgsolo.request (item, queue);

CREATE FUNCTION pgsolo.lock_key(task text) RETURNS bigint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN ('x' || left(encode(sha256(convert_to(task, 'UTF8')), 'hex'), 16))::bit(64)::bigint;

-- FOR KEY SHARE lets the holder renew and end its lease, but keeps anyone from deleting it,
-- and no successor starts while the row is there.
CREATE FUNCTION pgsolo.fence(task text, token bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $function$
BEGIN
  PERFORM FROM pgsolo.lease l
  WHERE l.key = pgsolo.lock_key(fence.task)::text AND l.token = fence.token AND l.state = 'running'
  FOR KEY SHARE;
  IF NOT FOUND THEN
    RAISE EXCEPTION 'pgsolo: token % is not the live run of task %', token, quote_nullable(task)
      USING ERRCODE = 'object_not_in_prerequisite_state',
            HINT = 'The run has ended or lost its lease. Roll back, and stop working.';
  END IF;
END
$function$;

-- Returns whether the item was new to the queue.
--
-- A waiting row doesn't make a request needless: a worker may run it before the caller commits,
-- and miss the caller's changes. So the request adds a row, or pins a spare one that workers
-- then skip. The oldest row is never touched, and keeps the item's place.
CREATE FUNCTION pgsolo.enqueue(queue text, item text) RETURNS boolean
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
  PERFORM pg_notify('pgsolo_queue_' || pgsolo.lock_key(queue), '');
  RETURN cardinality(waiting) = 0;
END
$function$;

REVOKE EXECUTE ON FUNCTION pgsolo.fence, pgsolo.enqueue FROM PUBLIC;
