-- What a launcher has left in the ledger: a row for each token, and of those the one that has the
-- once-key or the task. The row of a joined run has no task, so the name comes too.
SELECT DISTINCT ON (l.token) t.name,
       l.key, l.id, l.token, l.state, l.task, l.keys, l.mode, l.slots, l.latest, l.once, l.item,
       l.request, l.host, l.os_user, l.pid, l.program, l.note, l.since, l.waited_us, l.length_us,
       l.bound_us, l.renewals, l.renewed_at, l.ended_by
FROM pgsolo.lease AS l JOIN pgsolo.task AS t ON t.key = l.key
WHERE l.id = :'id' AND l.state <> 'ended'
ORDER BY l.token, nullif(l.once, ''), l.task, l.once, l.key;
