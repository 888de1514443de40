-- --unless-sql has found nothing to do, so no run is missing. A fast host may be ahead of its firing.
UPDATE pgsolo.task SET excused_at = greatest(excused_at, now(), :'firing') WHERE key = :'key';
