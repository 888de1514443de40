#include "core/duration.hpp"
#include "core/text.hpp"
#include "os/signals.hpp"
#include "report/table.hpp"
#include "report/text.hpp"

namespace pgsolo::report {
namespace {

std::string outcome_text(const store::HistoryEntry& entry) {
  if (entry.outcome != "failed") return entry.outcome;
  return entry.signal ? "SIG" + os::signal_name(static_cast<int>(*entry.signal))
                      : fmt::format("exit {}", entry.exit_code.value_or(0));
}

}  // namespace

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

}  // namespace pgsolo::report
