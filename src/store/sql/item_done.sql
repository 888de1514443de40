-- A success removes the request, even if the run was taken for lost and a retry is waiting.
DELETE FROM pgsolo.request WHERE id = :'request' AND last_run = :'id';
