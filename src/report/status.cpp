#include "core/duration.hpp"
#include "core/text.hpp"
#include "report/table.hpp"
#include "report/text.hpp"
#include "wording/wording.hpp"

namespace pgsolo::report {
namespace {

/// A letter for each outcome, oldest first.
std::string strip(const std::vector<std::string>& outcomes) {
  std::string letters;
  for (const std::string& outcome : outcomes)
    letters += outcome == "succeeded" ? '.' : static_cast<char>(std::toupper(outcome.front()));
  return letters;
}

void add_holder(Table& table, const Lease& run, WallTime now) {
  std::string text = fmt::format("{} for {}, renewed {}", wording::describe(run.owner),
                                 format_age(now - run.since), ago(run.renewed_at, now));
  if (run.mode == Mode::shared) text += ", shared";
  if (run.mode == Mode::slots) text += fmt::format(", 1 of {}", counted(run.slots, "slot"));
  if (!run.item.empty()) text += ", item " + run.item;
  if (!run.once.empty()) text += ", key " + run.once;
  table.add_detail("holder", text, Colour::green);
  if (!run.owner.note.empty()) table.add_detail("", "note: " + run.owner.note);
  if (!run.silent(now)) return;
  const Duration left = run.renewed_at + run.bound - now;
  table.add_detail(
      "silent",
      fmt::format("it has stopped renewing; {}",
                  left > Duration{0} ? "its guard sends KILL within " + format_age(left)
                                     : "its lease has run out, and the next run takes over"),
      Colour::red);
}

void add_queue(Table& table, const store::TaskStatus& task, WallTime now,
               std::size_t most_failures) {
  if (!task.queue) return;
  table.add_detail("items", fmt::format("{} waiting, {} running, {} failed", task.queue->waiting,
                                        task.queue->running, task.queue->failed));
  for (std::size_t i = 0; i < std::min(most_failures, task.failed_items.size()); ++i) {
    const store::FailedItem& failed = task.failed_items[i];
    table.add_detail("failed",
                     fmt::format("{}, {}, after {}", failed.item, ago(failed.failed_at, now),
                                 counted(failed.attempts, "attempt")),
                     Colour::red);
  }
}

void add_task(Table& table, const store::TaskStatus& task, WallTime now, bool alone) {
  std::string last = task.last_outcome.empty() ? "-" : task.last_outcome;
  if (task.last_ended_at) last += ' ' + ago(*task.last_ended_at, now);
  const bool held_back = task.promotion_wait && task.state() == "idle";
  table.add_row({{task.name},
                 {std::string(held_back ? "blocked" : task.state()),
                  task.pause || held_back ? Colour::yellow : Colour::plain},
                 {last, colour_of_outcome(task.last_outcome)},
                 {task.last_success_at ? ago(*task.last_success_at, now) : "never"},
                 {strip(task.recent)}});
  if (task.pause) {
    table.add_detail("paused",
                     fmt::format("{} by {}{}{}", ago(task.pause->since, now), task.pause->by,
                                 task.pause->note.empty() ? "" : ": ", task.pause->note),
                     Colour::yellow);
  }
  if (task.promotion_wait) {
    table.add_detail("failover",
                     "the database was promoted, so the next run waits up to " +
                         format_age(*task.promotion_wait),
                     Colour::yellow);
  }
  for (const Lease& run : task.holders) add_holder(table, run, now);
  for (const protocol::LockHolder& foreign : task.foreign_holders)
    table.add_detail("foreign", "the lock is held by " + wording::describe(foreign), Colour::red);
  std::size_t position = 0;
  for (const Lease& waiter : task.waiters)
    table.add_detail(fmt::format("wait {}", ++position), wording::describe(waiter, now));
  add_queue(table, task, now, alone ? task.failed_items.size() : 3);
}

}  // namespace

std::string ago(WallTime then, WallTime now) { return format_age(now - then) + " ago"; }

std::string status_table(const store::Status& status, bool alone) {
  Table table({"TASK", "STATE", "LAST RUN", "LAST SUCCESS", "RECENT"}, {0});
  bool any_letter = false;
  for (const store::TaskStatus& task : status.tasks) {
    add_task(table, task, status.now, alone);
    any_letter = any_letter || strip(task.recent).find_first_not_of('.') != std::string::npos;
  }
  return table.render() +
         (any_letter
              ? paint(
                    "\nRECENT, newest last: . succeeded  F failed  T timed out  S stopped  L lost",
                    Colour::dim) +
                    '\n'
              : "");
}

}  // namespace pgsolo::report
