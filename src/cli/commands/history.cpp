#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/table.hpp"
#include "core/duration.hpp"

namespace pgsolo::cli {
namespace {

std::string outcome_text(const store::HistoryEntry& entry) {
  if (entry.outcome != "failed") return entry.outcome;
  return entry.signal ? "SIG" + os::signal_name(static_cast<int>(*entry.signal))
                      : fmt::format("exit {}", entry.exit_code.value_or(0));
}

std::string history_table(const std::vector<store::HistoryEntry>& entries, WallTime now,
                          bool one_task) {
  std::vector<std::string> headings{"STARTED", "OUTCOME", "TOOK", "WAITED", "HOST", "TOKEN"};
  if (!one_task) headings.insert(headings.begin(), "TASK");
  Table table(headings, one_task ? std::vector<std::size_t>{4} : std::vector<std::size_t>{0, 5});
  for (const store::HistoryEntry& entry : entries) {
    std::vector<Cell> cells{{format_age(now - entry.started_at) + " ago"},
                            {outcome_text(entry), colour_of_outcome(entry.outcome)},
                            {format_age(entry.ended_at.value_or(now) - entry.started_at)},
                            {entry.waited == Duration{0} ? "-" : format_age(entry.waited)},
                            {entry.owner.host},
                            {std::to_string(value_of(entry.token)), Colour::dim}};
    if (!one_task) cells.insert(cells.begin(), {entry.task});
    table.add_row(std::move(cells));
    if (!entry.once.empty()) table.add_detail("key", entry.once, Colour::dim);
    if (!entry.item.empty()) table.add_detail("item", entry.item, Colour::dim);
    if (!entry.owner.note.empty()) table.add_detail("note", entry.owner.note, Colour::dim);
  }
  return table.render();
}

}  // namespace

int history_command(const Context& context) {
  const std::optional<TaskName> task = context.optional_task();
  const std::int64_t limit = context.options.integer("limit", 1, 10'000'000).value_or(20);
  const bool json = context.options.flag("json");

  pg::Session session = context.connect(pg::Access::read);
  const std::vector<store::HistoryEntry> entries = store::read_history(session, task, limit);
  if (json) {
    print(history_json(entries));
  } else if (!entries.empty()) {
    print(history_table(entries, session.server().time, task.has_value()));
  } else {
    const std::vector<std::string> known = store::task_names(session);
    const bool mistyped = task && !contains(known, task->str());
    print(wrap("",
               mistyped ? no_such_task(*task, known)
                        : "No runs are on record: there have been none, or they were pruned.",
               screen_width()));
  }
  return exit_code::ok;
}

}  // namespace pgsolo::cli
