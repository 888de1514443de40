-- Adds to a run's output, and drops the blocks that have fallen into the gap. A save that was given
-- up may arrive after a later one, and must not shorten a block.
WITH dropped AS (
  DELETE FROM pgsolo.output
  WHERE task = :'task' AND token = :'token' AND position >= :'gap_start' AND position < :'gap_end')
INSERT INTO pgsolo.output AS o (task, token, position, bytes, final)
SELECT :'task', :'token', position, decode(digits, 'hex'), :'final'
FROM unnest(:'positions'::int8[], :'blocks'::text[]) AS block (position, digits)
ON CONFLICT (task, token, position) DO UPDATE SET bytes = excluded.bytes, final = excluded.final
WHERE NOT o.final AND length(excluded.bytes) >= length(o.bytes);
