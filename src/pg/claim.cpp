#include "pg/claim.hpp"

#include "core/text.hpp"
#include "pg/errors.hpp"
#include "pg/lease_row.hpp"
#include "pg/line.hpp"
#include "pg/locks.hpp"

namespace pgsolo::pg {
namespace {

constexpr std::string_view use_attempt = R"(
    INSERT INTO pgsolo.once AS o (task, key, attempts, done, last_run, period_end)
    SELECT {task}, {once}, 1, false, {id}, {period_end} WHERE )";

// A key that was ever asked for with --once is kept for ever.
constexpr std::string_view on_later_attempt = R"(
    ON CONFLICT (task, key) DO UPDATE SET attempts = o.attempts + 1, last_run = excluded.last_run,
      period_end = CASE WHEN o.period_end < excluded.period_end OR excluded.period_end IS NULL
                        THEN excluded.period_end ELSE o.period_end END)";

/// A condition on a row of pgsolo.task, whose values it adds.
std::string unchanged_sql(const Claim& claim, const Snapshot& seen, Values& values) {
  std::vector<std::string> rows;
  for (const TaskState& task : seen.tasks) {
    if (!contains(claim.run.keys, task.key)) continue;
    const std::string n = std::to_string(rows.size());
    values.emplace("key" + n, task.key);
    values.emplace("token" + n, task.token);
    rows.push_back(fmt::format("key = {{key{}}} AND token = {{token{}}}", n, n));
  }
  std::string sql = fmt::format("({})", join(rows, " OR "));
  if (claim.forced) return sql;
  // A run that was taken for lost can still report a success, and that moves no token.
  if (!claim.run.once.empty())
    sql +=
        " AND NOT EXISTS (SELECT FROM pgsolo.once AS o WHERE o.task = {task} AND o.key = {once} "
        "AND o.done)";
  return sql + " AND paused_at IS NULL";
}

std::vector<Query> claim_statements(Ledger& ledger, const Claim& claim, const Snapshot& seen) {
  const Lease& run = claim.run;
  Values values = values_of(run);
  values.insert({{"timeline", seen.timeline}, {"period_end", claim.period_end}});
  if (run.keys.empty()) return {{fmt::format("{}true{}", use_attempt, on_later_attempt), values}};

  std::vector<Query> statements;
  // There may be room for the next in line beside this run.
  if (claim.has_place && run.mode != Mode::exclusive) statements.push_back(wake_statement(run));
  std::string condition = unchanged_sql(claim, seen, values);
  if (run.keys.size() > 1) {
    statements.push_back(lock_tasks_statement(run.keys));
    condition = fmt::format("{} AND (SELECT count(*) FROM pgsolo.task WHERE {}) = {}", condition,
                            condition, run.keys.size());
  }
  // Behind a pooler, a failover needn't break the connection.
  if (!ledger.session().pinned())
    condition += fmt::format(" AND {} = {{timeline}}", ledger.timeline_sql());
  std::string sql = fmt::format("{}{} AND {} RETURNING key, name, token)", R"(
      WITH won AS (
        UPDATE pgsolo.task SET token = {token}, timeline = {timeline}, longest_bound_us = greatest(longest_bound_us, {bound})
        WHERE )",
                                condition, lock_sql(ledger.session(), run.keys, run.mode));
  if (claim.has_place) {
    sql +=
        ", gone AS (DELETE FROM pgsolo.lease WHERE key = ANY (ARRAY(SELECT key FROM won)) AND id = "
        "{id} AND state = 'waiting')";
  }
  if (!run.once.empty())
    sql += fmt::format(", used AS ({}EXISTS (SELECT FROM won){})", use_attempt, on_later_attempt);
  sql += insert_lease_sql(
      "key, name, token, 'running', now(), CASE WHEN key = {key} THEN {once} END, NULL, NULL");
  statements.push_back({sql + "FROM won RETURNING since", values, "claim"});
  return statements;
}

}  // namespace

std::optional<WallTime> claim(Ledger& ledger, const Claim& claim, const Snapshot& seen) {
  // Without keys, an enclosing run holds everything, and there is at most an attempt to count.
  if (claim.run.keys.empty() && claim.run.once.empty()) return seen.now;
  const Rows rows = ledger.session().transact(claim_statements(ledger, claim, seen));
  if (claim.run.keys.empty()) return seen.now;
  if (!rows.empty()) return rows.front().time("since");
  unlock(ledger.session());
  return std::nullopt;
}

void rehearse_claim(Ledger& ledger, const Claim& claim, const Snapshot& seen) {
  ledger.session().rehearse(claim_statements(ledger, claim, seen));
}

Renewal renew(Session& session, const Lease& run) {
  const Rows rows = session.transact({{R"(
      UPDATE pgsolo.lease SET renewals = renewals + 1, renewed_at = now()
      WHERE key = ANY ({keys}) AND id = {id} AND token = {token} AND state = 'running'
      RETURNING ended_by, pg_backend_pid() AS backend)",
                                       values_of(run), "renew"}});
  Renewal renewal{.held = rows.size() == run.keys.size()};
  for (const Row& row : rows) {
    if (row.maybe_text("ended_by")) renewal.stopped_by = row.text("ended_by");
    if (session.pinned() && row.integer("backend") != session.server().backend)
      throw_backend_changed();
  }
  return renewal;
}

void adopt_timeline(Ledger& ledger, const Lease& run) {
  ledger.session().transact({{fmt::format("UPDATE pgsolo.task SET timeline = {} WHERE key = ANY "
                                          "({{keys}}) AND token = {{token}} AND timeline <> {}",
                                          ledger.timeline_sql(), ledger.timeline_sql()),
                              values_of(run)}});
}

}  // namespace pgsolo::pg
