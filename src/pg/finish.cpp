#include "pg/finish.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "pg/lease_row.hpp"
#include "pg/ledger.hpp"
#include "pg/line.hpp"
#include "pg/locks.hpp"
#include "pg/queue.hpp"

namespace pgsolo::pg {
namespace {

constexpr std::string_view own_rows =
    "key = ANY ({keys}) AND id = {id} AND token = {token} AND state = 'running'";

constexpr std::string_view insert_history = R"(
    INSERT INTO pgsolo.run AS r (task, token, once, item, host, os_user, pid, program, note, started_at, waited_us,
                                 ended_at, outcome, exit_code, signal) )";

/// A fenced transaction pins its row, which is then passed over.
std::string delete_unpinned(std::string_view condition) {
  return fmt::format(
      "DELETE FROM pgsolo.lease WHERE ctid = ANY (ARRAY(SELECT ctid FROM pgsolo.lease WHERE {} FOR "
      "UPDATE SKIP LOCKED))",
      condition);
}

std::string mark_ended(std::string_view further) {
  return fmt::format("UPDATE pgsolo.lease SET state = 'ended' WHERE {}{}", own_rows, further);
}

/// The statements that record one result.
class Entry {
 public:
  /// Without an `end`, the run ends now.
  Entry(const Lease& run, const Result& result, std::optional<WallTime> end, Duration duration)
      : result_(result), values_(values_of(run)) {
    values_.insert({{"outcome", name_of(result.outcome)},
                    {"exit_code", result.exit_code},
                    {"signal", result.signal},
                    {"ended_at", end},
                    {"duration", duration}});
  }

  [[nodiscard]] Query with(std::string text, std::string_view label = {}) const {
    return {std::move(text), values_, label};
  }

  /// Whether there is anything to show. A failed exec is shown, though it uses no attempt.
  [[nodiscard]] bool shown() const { return result_.began || result_.outcome == Outcome::failed; }

  /// Records each lease that `change` deletes or updates, and returns a row for it.
  [[nodiscard]] Query record(const std::string& change) const {
    if (!shown()) return with(change + " RETURNING key");
    return with(fmt::format("WITH ended AS ({} RETURNING *), logged AS ({}SELECT task, token, "
                            "once, item, host, os_user, pid, program, note, since, waited_us, {}, "
                            "{{outcome}}, {{exit_code}}, {{signal}} FROM ended WHERE task IS NOT "
                            "NULL) {} WHERE key = ANY (ARRAY(SELECT key FROM ended)) RETURNING key",
                            change, insert_history, ended_at, count()),
                "finish");
  }

  /// For a run whose lease was taken over, or lost in a failover.
  [[nodiscard]] Query record_late() const {
    return with(
        fmt::format("WITH logged AS ({}{}{}{}{} WHERE key = ANY ({{keys}}) AND name IN (SELECT "
                    "task FROM logged)",
                    insert_history, R"(
        SELECT name, {token}, CASE WHEN key = {key} THEN {once} END, {item}, {host}, {os_user}, {pid}, {program}, {note},
               {since}, {waited}, )",
                    ended_at, R"(, {outcome}, {exit_code}, {signal}
        FROM pgsolo.task WHERE key = ANY ({keys}) AND name IS NOT NULL
        ON CONFLICT (task, token) DO UPDATE SET outcome = excluded.outcome, ended_at = excluded.ended_at,
          exit_code = excluded.exit_code, signal = excluded.signal
        WHERE r.outcome = 'lost' AND excluded.outcome <> 'lost' RETURNING task) )",
                    count()));
  }

 private:
  static constexpr std::string_view ended_at = "coalesce({ended_at}, now())";

  [[nodiscard]] std::string count() const {
    const std::string_view counter = name_of(result_.outcome);
    return fmt::format(
        "UPDATE pgsolo.task SET {} = {} + 1, last_outcome = {{outcome}}, last_duration_us = "
        "{{duration}}{}",
        counter, counter,
        result_.outcome == Outcome::succeeded
            ? fmt::format(", last_success_at = greatest(last_success_at, {})", ended_at)
            : "");
  }

  Result result_;
  Values values_;
};

constexpr std::string_view complete_key = R"(
    INSERT INTO pgsolo.once (task, key, attempts, done) VALUES ({task}, {once}, 1, true)
    ON CONFLICT (task, key) DO UPDATE SET done = true)";

constexpr std::string_view refund_attempt = R"(
    UPDATE pgsolo.once SET attempts = attempts - 1, last_run = NULL WHERE task = {task} AND key = {once} AND last_run = {id})";

std::vector<Query> finish_statements(const Session& session, const Lease& run, const Result& result,
                                     const Entry& entry) {
  std::vector<Query> statements;
  if (!run.once.empty() && result.outcome == Outcome::succeeded)
    statements.push_back(entry.with(std::string(complete_key), "complete"));
  if (!run.once.empty() && !result.began)
    statements.push_back(entry.with(std::string(refund_attempt)));
  if (run.mode == Mode::item) {
    statements.push_back(settle_statement(run, result, "true"));
  } else if (session.pinned()) {
    // Before the commit, so that the waiter whom the commit wakes finds the lock free.
    statements.push_back(unlock_statement());
  }
  statements.push_back(wake_statement(run));
  statements.push_back(entry.record(delete_unpinned(own_rows)));
  return statements;
}

}  // namespace

void rehearse_finish(Session& session, const Lease& run) {
  const Result success{.outcome = Outcome::succeeded};
  session.rehearse(finish_statements(session, run, success, Entry(run, success, run.since, {})));
}

void finish(Session& session, const Lease& run, const Result& result,
            std::optional<Duration> duration) {
  const Entry entry(run, result, duration ? std::optional(run.since + *duration) : std::nullopt,
                    duration.value_or(session.server().time - run.since));
  std::size_t ended = session.transact(finish_statements(session, run, result, entry)).size();
  if (ended < run.keys.size())
    ended += session.transact({wake_statement(run), entry.record(mark_ended(""))}).size();
  if (ended < run.keys.size() && entry.shown()) session.transact({entry.record_late()});
}

void finish_by_id(Session& session, const RunId& id, const Result& result) {
  // The row with the once-key comes first.
  const Rows rows = session.transact(
      {{"SELECT * FROM pgsolo.lease WHERE id = {id} AND state <> 'ended' ORDER BY once",
        {{"id", id}}}});
  if (rows.empty()) return;
  const Lease lease = to_lease(rows.front());
  if (lease.state == LeaseState::waiting) {
    leave_line(session, lease);
  } else {
    finish(session, lease, result, std::nullopt);
  }
}

void take_over(Session& session, const Lease& run) {
  const Result lost;
  const Entry entry(run, lost, std::nullopt, run.renewed_at - run.since);
  std::vector<Query> statements{entry.record(mark_ended(" AND renewals = {renewals}"))};
  statements.front().values.emplace("renewals", run.renewals);
  if (run.mode == Mode::item) {
    statements.push_back(settle_statement(
        run, lost, fmt::format("NOT EXISTS (SELECT FROM pgsolo.lease WHERE {})", own_rows)));
  }
  session.transact(statements);
}

std::size_t sweep(Session& session, const std::vector<std::string>& keys) {
  return session
      .transact({{delete_unpinned("key = ANY ({keys}) AND state = 'ended'") + " RETURNING key",
                  {{"keys", keys}}}})
      .size();
}

}  // namespace pgsolo::pg
