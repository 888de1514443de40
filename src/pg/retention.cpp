#include "pg/retention.hpp"

namespace pgsolo::pg {

Pruned prune_batch(Session& session, const Subject& task, WallTime cutoff) {
  constexpr std::int64_t batch = 2000;
  // A run's token is at least its start in microseconds, which lets the index find the old ones.
  // The task's token moves on with the mark, so that a claim which saw neither the mark nor the
  // period's row fails its compare-and-set.
  const Row row = session
                      .transact({{R"(
      WITH runs AS (
        DELETE FROM pgsolo.run WHERE ctid = ANY (ARRAY(
          SELECT ctid FROM pgsolo.run WHERE task = {task} AND token < {cutoff_us} AND ended_at < {cutoff} LIMIT {batch}))
        RETURNING 1),
      periods AS (
        DELETE FROM pgsolo.once WHERE ctid = ANY (ARRAY(
          SELECT ctid FROM pgsolo.once AS o WHERE task = {task} AND period_end < {cutoff}
            AND NOT EXISTS (SELECT FROM pgsolo.lease WHERE key = {key} AND once = o.key) LIMIT {batch}))
        RETURNING period_end),
      items AS (
        DELETE FROM pgsolo.request WHERE ctid = ANY (ARRAY(
          SELECT ctid FROM pgsolo.request WHERE queue = {task} AND failed_at < {cutoff}
            AND (SELECT is_queue FROM pgsolo.task WHERE key = {key}) LIMIT {batch} FOR UPDATE SKIP LOCKED))
        RETURNING 1),
      counts AS (
        SELECT (SELECT count(*) FROM runs) AS runs, (SELECT count(*) FROM periods) AS periods, (SELECT count(*) FROM items) AS items),
      marked AS (
        UPDATE pgsolo.task SET period_mark = greatest(period_mark, (SELECT max(period_end) FROM periods)),
          token = token + least(periods, 1),
          tidied_at = CASE WHEN greatest(runs, periods, items) < {batch} THEN now() ELSE tidied_at END
        FROM counts WHERE key = {key})
      SELECT * FROM counts)",
                                  {{"task", task.name},
                                   {"key", task.key},
                                   {"cutoff", cutoff},
                                   {"cutoff_us", cutoff.time_since_epoch()},
                                   {"batch", batch}}}})
                      .at(0);
  Pruned pruned{row.integer("runs"), row.integer("periods"), row.integer("items")};
  pruned.more = std::max({pruned.runs, pruned.periods, pruned.failed_items}) >= batch;
  return pruned;
}

}  // namespace pgsolo::pg
