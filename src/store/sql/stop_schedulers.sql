-- Marks schedulers as gone on purpose. The rows stay, for replace_crontabs.sql.
UPDATE pgsolo.scheduler SET stopped = true WHERE id = ANY (:'ids');
