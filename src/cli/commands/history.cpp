#include "cli/commands.hpp"
#include "report/json.hpp"
#include "report/table.hpp"
#include "report/text.hpp"

namespace pgsolo::cli {

int history_command(const Context& context) {
  const std::optional<TaskName> task = context.optional_task();
  const std::int64_t limit = context.options.integer("limit", 1, 10'000'000).value_or(20);
  const bool json = context.options.flag("json");

  pg::Session session = context.connect(pg::Access::read);
  const std::vector<store::HistoryEntry> entries = store::read_history(session, task, limit);
  if (json) {
    report::print(report::history_json(entries));
  } else if (!entries.empty()) {
    report::print(report::history_table(entries, session.server().time, task.has_value()));
  } else {
    const std::vector<std::string> known = store::task_names(session);
    const bool mistyped = task && !contains(known, task->str());
    report::print(
        report::wrap("",
                     mistyped ? no_such_task(*task, known)
                              : "No runs are on record: there have been none, or they were pruned.",
                     report::screen_width()));
  }
  return exit_code::ok;
}

}  // namespace pgsolo::cli
