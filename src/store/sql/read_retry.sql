-- How a once-key's last attempt ended, if it was to be tried again.
SELECT outcome, ended_at, delay_us
FROM (SELECT task, token, delay_us FROM pgsolo.retry
      WHERE task = :'task' AND run = (SELECT last_run FROM pgsolo.once WHERE task = :'task' AND key = :'key')
      ORDER BY token DESC LIMIT 1) AS last
JOIN pgsolo.run USING (task, token);
