-- After a change of excused_at: notes that its reason is on record, so that it excuses no more.
UPDATE pgsolo.standing AS s SET own_excuse = excused_at
FROM pgsolo.task AS t WHERE s.key = ANY (:'keys') AND t.key = s.key;
