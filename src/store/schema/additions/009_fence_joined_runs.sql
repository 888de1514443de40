-- As in version 1, but for a nested run that has a token of its own on a task which the run around
-- it holds. Its row there has no task, a once-key or an empty one, and the token of that run in
-- `request`. Such a row keeps nobody out, so the fence needs that run's row too, and pins both.
CREATE OR REPLACE FUNCTION pgsolo.fence(task text, token bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $function$
DECLARE
  enclosing bigint;
BEGIN
  SELECT CASE WHEN l.task IS NULL AND l.once IS NOT NULL THEN l.request END INTO enclosing
  FROM pgsolo.lease l
  WHERE l.key = pgsolo.lock_key(fence.task)::text AND l.token = fence.token AND l.state = 'running'
  FOR KEY SHARE;
  IF enclosing IS NOT NULL THEN
    PERFORM FROM pgsolo.lease l
    WHERE l.key = pgsolo.lock_key(fence.task)::text AND l.token = enclosing AND l.state = 'running'
    FOR KEY SHARE;
  END IF;
  IF NOT FOUND THEN
    RAISE EXCEPTION 'pgsolo: token % is not the live run of task %', token, quote_nullable(task)
      USING ERRCODE = 'object_not_in_prerequisite_state',
            HINT = 'The run has ended or lost its lease. Roll back, and stop working.';
  END IF;
END
$function$;
