#include <algorithm>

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

/// With its largest unit alone: "7h ago".
std::string roughly_ago(WallTime then, WallTime now) {
  if (now - then < std::chrono::minutes{1})
    return fmt::format("{}s ago", std::max(now - then, Duration{0}) / std::chrono::seconds{1});
  const std::string age = format_age(now - then);
  return age.substr(0, age.find_first_of("dhm") + 1) + " ago";
}

/// The time of day if that leaves no doubt, and else the day.
std::string briefly(WallTime time, WallTime now, const calendar::Zone& zone) {
  return zone.format(time,
                     std::chrono::abs(time - now) < std::chrono::hours{24} ? "%H:%M" : "%b %d");
}

Cell due_cell(const Task& task, WallTime now, const calendar::Zone& zone) {
  if (task.health == Health::missed)
    return {"was " + briefly(task.since.value_or(now), now, zone), Colour::red};
  if (!task.next_due_at) return {task.leads() ? "always" : ""};
  const bool by = task.schedule && task.schedule->kind == Expectation::Kind::periods;
  return {(by ? "by " : "") + briefly(*task.next_due_at, now, zone)};
}

/// The description, or else where a job with a derived name stands.
std::string about(const Task& task) {
  if (!task.description.empty() || !task.is_unnamed()) return task.description;
  return task.place.substr(task.place.rfind('/') + 1);
}

/// What only a task that was asked for by name has room for.
void add_background(Table& table, const Task& task, WallTime now, const calendar::Zone& zone) {
  const auto exactly = [&zone](WallTime time) { return zone.format(time, "%Y-%m-%d %H:%M:%S %Z"); };
  if (!task.description.empty()) table.add_detail("about", task.description);
  if (!task.place.empty()) table.add_detail("crontab", task.place);
  if (const std::optional<store::Schedule>& schedule = task.schedule) {
    table.add_detail(
        "expect", fmt::format("{}{}, up to {} late{}", describe(*schedule),
                              schedule->zone.empty() ? "" : " in " + schedule->zone,
                              format_duration(schedule->late),
                              task.next_due_at ? "; next due " + exactly(*task.next_due_at) : ""));
  }
  if (task.health == Health::missed) {
    table.add_detail("missed",
                     fmt::format("a run was due at {}, and none has started since",
                                 exactly(task.since.value_or(now))),
                     Colour::red);
  }
  if (task.health == Health::failing && task.last_run && task.failed_items.empty()) {
    const store::LastRun& run = *task.last_run;
    table.add_detail("failing",
                     fmt::format("{}{} on {} at {}", task.last_outcome,
                                 run.exit_code ? fmt::format(" with exit {}", *run.exit_code) : "",
                                 run.host, exactly(run.ended_at)),
                     Colour::red);
  }
  table.add_detail("success", task.last_success_at ? ago(*task.last_success_at, now) : "never");
}

void add_task(Table& table, const Task& task, WallTime now, const calendar::Zone& zone,
              bool alone) {
  std::string last = task.last_outcome.empty() ? "-" : task.last_outcome;
  if (task.last_run) last += ' ' + roughly_ago(task.last_run->ended_at, now);
  const bool held_back = task.promotion_wait && task.state() == "idle";
  Colour colour = task.pause ? Colour::yellow : Colour::green;
  if (is_trouble(task.health)) colour = Colour::red;
  table.add_row({{task.name},
                 {std::string(name_of(task.health)), colour},
                 {std::string(held_back ? "blocked" : task.state()),
                  held_back ? Colour::yellow : Colour::plain},
                 {last, colour_of_outcome(task.last_outcome)},
                 due_cell(task, now, zone),
                 {strip(task.recent)},
                 {alone ? "" : about(task), Colour::dim}});
  if (alone) add_background(table, task, now, zone);
  if (!task.schedule_problem.empty())
    table.add_detail("expect", "a missed run can't be seen from here: " + task.schedule_problem,
                     Colour::red);
  if (task.pause && !task.pause->freeze)
    table.add_detail("paused", wording::describe(*task.pause, now), Colour::yellow);
  if (task.retry_at && task.holders.empty())
    table.add_detail("retry",
                     "the next attempt is due at " + zone.format(*task.retry_at, "%H:%M:%S"),
                     Colour::yellow);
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

std::string freezes_text(const Fleet& fleet) {
  std::string text;
  for (const store::PauseState& freeze : fleet.freezes) {
    if (!freeze.pause) continue;
    text += paint(wrap("",
                       printable(fmt::format("All tasks ({}) are paused {}", freeze.subject.label(),
                                             wording::describe(*freeze.pause, fleet.now))),
                       screen_width()),
                  Colour::yellow);
  }
  return text;
}

std::string totals(const Fleet& fleet) {
  std::array<std::int64_t, health_names.size()> counts{};
  for (const Task& task : fleet.tasks) ++counts.at(static_cast<std::size_t>(task.health));
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts.at(i) > 0) parts.push_back(fmt::format("{} {}", counts.at(i), health_names.at(i)));
  }
  return fmt::format("{}{}{}", counted(std::ssize(fleet.tasks), "task"), parts.empty() ? "" : ": ",
                     join(parts, ", "));
}

std::string status_table(const Fleet& fleet, const calendar::Zone& zone, bool alone) {
  Table table({"TASK", "HEALTH", "STATE", "LAST RUN", "DUE " + zone.format(fleet.now, "%Z"),
               "RECENT", "ABOUT"},
              {0, 6}, {2, 5});
  std::vector<const Task*> tasks;
  bool any_letter = false;
  for (const Task& task : fleet.tasks) {
    tasks.push_back(&task);
    any_letter = any_letter || strip(task.recent).find_first_not_of('.') != std::string::npos;
  }
  std::stable_sort(tasks.begin(), tasks.end(),
                   [](const Task* one, const Task* other) { return one->health < other->health; });
  for (const Task* task : tasks) add_task(table, *task, fleet.now, zone, alone);

  const std::string rows = table.render();
  std::string foot;
  if (any_letter && contains(rows.substr(0, rows.find('\n')), "RECENT"))
    foot = paint("RECENT, newest last: . succeeded  F failed  T timed out  S stopped  L lost",
                 Colour::dim) +
           '\n';
  foot += freezes_text(fleet);
  if (!alone) foot += totals(fleet) + '\n';
  return rows + (foot.empty() ? "" : "\n") + foot;
}

}  // namespace pgsolo::report
