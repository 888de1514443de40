-- After keep_old_excuse.sql: --unless-sql has found nothing to do, which counts as a success.
UPDATE pgsolo.standing SET skipped_at = now(), skipped_once = :'once' WHERE key = :'key';
