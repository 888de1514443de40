-- An exclusive run that has outlived a promotion spares its successors the wait.
UPDATE pgsolo.task SET timeline = :'timeline'
WHERE pg_postmaster_start_time() = :'server' AND timeline <> :'timeline'
  AND key = ANY (ARRAY(SELECT key FROM pgsolo.lease
                       WHERE key = ANY (:'own_keys') AND id = :'id' AND token = :'token' AND state = 'running'));
