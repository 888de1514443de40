#include "pg/queue.hpp"

#include "core/text.hpp"
#include "pg/errors.hpp"
#include "pg/lease_row.hpp"

namespace pgsolo::pg {
namespace {

/// The statistics of a queue's table are always out of date, and a plan that sorts reads it all.
Query follow_the_index() { return {"SET LOCAL enable_sort = off", {}}; }

}  // namespace

std::string queue_channel(const LockKey& queue) { return "pgsolo_queue_" + queue.str(); }

std::int64_t enqueue(Session& session, const TaskName& queue,
                     const std::vector<std::string>& items) {
  const Values values{{"queue", queue.str()}, {"items", items}};
  try {
    return session
        .transact({{"SELECT count(*) FILTER (WHERE pgsolo.enqueue({queue}, item)) AS added FROM "
                    "unnest({items}::text[]) AS item",
                    values}})
        .at(0)
        .integer("added");
  } catch (const SqlError& error) {
    if (error.state() != state::notify_queue_full) throw;
  }
  return std::ssize(session.transact({{R"(
      INSERT INTO pgsolo.request (queue, item, state, due_at, attempts)
      SELECT {queue}, asked, 'waiting', clock_timestamp(), 0 FROM unnest({items}::text[]) AS asked
      WHERE NOT EXISTS (SELECT FROM pgsolo.request WHERE item = asked AND queue = {queue} AND state = 'waiting' AND attempts = 0)
      RETURNING id)",
                                       values}}));
}

std::optional<ItemClaim> claim_item(Ledger& ledger, const Lease& model,
                                    std::int64_t attempts_allowed, const std::string& timeline) {
  Values values = values_of(model);
  values.insert({{"allowed", attempts_allowed}, {"timeline", timeline}});
  // The queue's row is locked first, so this statement sees every earlier claim's lease.
  const Query claim{
      fmt::format("{}{}{}{}{}", R"(
      WITH picked AS MATERIALIZED (
        SELECT id, item, attempts FROM pgsolo.request AS r
        WHERE queue = {task} AND due_at <= now() AND )",
                  ledger.timeline_sql(), R"( = {timeline}
          AND EXISTS (SELECT FROM pgsolo.task WHERE key = {key} AND paused_at IS NULL)
          AND NOT EXISTS (SELECT FROM pgsolo.lease WHERE key = {key} AND state <> 'waiting' AND mode NOT IN ('item', 'shared'))
          AND item <> ALL (ARRAY(SELECT item FROM pgsolo.lease WHERE key = {key} AND item IS NOT NULL))
        ORDER BY due_at, id LIMIT 1 FOR UPDATE SKIP LOCKED),
      merged AS (
        DELETE FROM pgsolo.request WHERE id = ANY (ARRAY(
          SELECT id FROM pgsolo.request
          WHERE item = (SELECT item FROM picked) AND queue = {task} AND id <> (SELECT id FROM picked)
          FOR UPDATE SKIP LOCKED))
        RETURNING attempts),
      taken AS (
        UPDATE pgsolo.request SET state = 'running', due_at = NULL, last_run = {id}, attempts_allowed = {allowed},
          attempts = least(attempts, (SELECT min(attempts) FROM merged)) + 1
        WHERE id = (SELECT id FROM picked) RETURNING id, item, attempts),
      won AS (
        UPDATE pgsolo.task SET token = greatest(token + 1, (extract(epoch FROM clock_timestamp()) * 1000000)::int8),
          timeline = {timeline}, longest_bound_us = greatest(longest_bound_us, {bound}), is_queue = true
        WHERE key = {key} AND EXISTS (SELECT FROM picked) RETURNING key, name, token))",
                  insert_lease_sql("key, name, token, 'running', now(), NULL, item, id"), R"(
      FROM won, taken RETURNING *, (SELECT attempts FROM taken) AS attempt)"),
      values, "claim"};
  const Rows rows =
      ledger.session().transact({follow_the_index(), lock_tasks_statement(model.keys), claim});
  if (rows.empty()) return std::nullopt;
  return ItemClaim{to_lease(rows.front()), rows.front().integer("attempt")};
}

Backlog read_backlog(Session& session, const TaskName& queue) {
  const Row row = session
                      .transact({follow_the_index(),
                                 {R"(
      SELECT now(), (SELECT due_at FROM pgsolo.request WHERE queue = {queue} AND due_at IS NOT NULL ORDER BY due_at LIMIT 1) AS first,
             (SELECT due_at FROM pgsolo.request WHERE queue = {queue} AND due_at > now() ORDER BY due_at LIMIT 1) AS next)",
                                  {{"queue", queue.str()}}}})
                      .at(0);
  Backlog backlog{.due = row.maybe_text("first") && row.time("first") <= row.time("now")};
  if (const std::optional<WallTime> next = row.maybe_time("next"))
    backlog.next_due = *next - row.time("now");
  return backlog;
}

std::string count_items_sql() {
  return fmt::format(
      "count(DISTINCT item) FILTER (WHERE state = 'waiting') AS waiting, count(*) FILTER (WHERE "
      "state = 'running') AS running, count(*) FILTER (WHERE {}) AS failed",
      still_failed_sql);
}

QueueCounts to_queue_counts(const Row& row) {
  return {row.integer("waiting"), row.integer("running"), row.integer("failed")};
}

QueueCounts count_items(Session& session, const TaskName& queue, WallTime since) {
  return to_queue_counts(
      session
          .transact({{fmt::format("SELECT {} FROM pgsolo.request AS r WHERE queue = {{queue}} AND "
                                  "(failed_at IS NULL OR failed_at >= {{since}})",
                                  count_items_sql()),
                      {{"queue", queue.str()}, {"since", since}}}})
          .at(0));
}

Query settle_statement(const Lease& run, const Result& result, const std::string& condition) {
  // The delay doubles from a second to an hour, and is cut by up to half at random.
  std::string change = R"(UPDATE pgsolo.request SET
      state = CASE WHEN attempts < attempts_allowed THEN 'waiting' ELSE 'failed' END,
      failed_at = CASE WHEN attempts >= attempts_allowed THEN now() END,
      due_at = CASE WHEN attempts < attempts_allowed THEN
        now() + least(2 ^ least(attempts - 1, 12), 3600) * (1 - random() / 2) * interval '1 second' END)";
  if (!result.began)
    change = "UPDATE pgsolo.request SET state = 'waiting', due_at = now(), attempts = attempts - 1";
  if (result.outcome == Outcome::succeeded) change = "DELETE FROM pgsolo.request";
  return {
      fmt::format("{} WHERE id = {{request}} AND last_run = {{id}} AND {}{}", change,
                  result.outcome == Outcome::succeeded ? "" : "state = 'running' AND ", condition),
      values_of(run), "settle"};
}

}  // namespace pgsolo::pg
