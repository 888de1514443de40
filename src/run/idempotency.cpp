#include "run/idempotency.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace pgsolo::run {

KeyVerdict check_once(pg::Ledger& ledger, const Request& request, const OnceKey& key,
                      const pg::Snapshot& seen) {
  const pg::OnceState state = ledger.read_once(request.task, key.text);
  KeyVerdict verdict{.attempt = state.attempts + 1};
  if (request.force) return verdict;

  const std::string own_key = LockKey::of(request.task).str();
  const bool folded =
      !state.known &&
      std::any_of(seen.tasks.begin(), seen.tasks.end(), [&](const pg::TaskState& task) {
        return task.key == own_key && key.folded_by && task.period_mark &&
               *key.folded_by <= *task.period_mark;
      });
  const bool under_way = std::any_of(seen.leases.begin(), seen.leases.end(), [&](const Lease& run) {
    return run.state == LeaseState::running && run.key == own_key && run.once == key.text;
  });
  const std::string subject = fmt::format("task {}", in_quotes(request.task.str()));
  if (state.done || folded) {
    verdict.refusal = {Refusal::Reason::done,
                       fmt::format("{} is already done for {}", subject, key.text)};
  } else if (request.attempts && state.attempts >= *request.attempts && !under_way) {
    verdict.refusal = {Refusal::Reason::attempts_used,
                       fmt::format("{} has used {} for {} without success; to run it again, add "
                                   "--force or raise --attempts",
                                   subject, counted(state.attempts, "attempt"), key.text)};
  }
  return verdict;
}

bool unless_sql_holds(pg::Session& session, const Request& request) {
  constexpr unsigned boolean_type = 16;
  pg::Table table;
  try {
    table = session.evaluate(request.unless_sql,
                             std::max<Duration>(request.terms.lease, std::chrono::minutes{1}));
  } catch (const pg::SqlError& error) {
    throw BadInput(fmt::format("--unless-sql failed: {}", error.what()));
  }
  if (table.types != std::vector{boolean_type}) {
    throw BadInput("--unless-sql must return one boolean column; try SELECT EXISTS (...)");
  }
  const auto trues = std::count_if(table.rows.begin(), table.rows.end(),
                                   [](const auto& row) { return row.front() == "t"; });
  if (trues != 0 && trues != std::ssize(table.rows)) {
    throw BadInput(
        "--unless-sql returned rows that disagree; make it one with bool_or or bool_and");
  }
  return trues != 0;
}

}  // namespace pgsolo::run
