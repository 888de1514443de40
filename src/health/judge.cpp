#include "health/judge.hpp"

#include <algorithm>
#include <csignal>

#include "calendar/timetable.hpp"
#include "core/failure.hpp"

namespace pgsolo::health {
namespace {

using Kind = Expectation::Kind;

/// How long a leader must have lasted for the failure before it to be over.
constexpr Duration settled_leader = std::chrono::seconds{30};

/// A crontab's word counts before a launcher's. Of crontabs the newest edit counts, and of
/// launchers the last to have spoken.
void choose_schedule(Task& task) {
  const auto rank = [](const Schedule& each) {
    return std::tuple(!each.place.empty(), each.place.empty() ? each.seen_at : each.since,
                      each.seen_at);
  };
  std::sort(
      task.schedules.begin(), task.schedules.end(),
      [&rank](const Schedule& one, const Schedule& other) { return rank(one) < rank(other); });
  for (const Schedule& each : task.schedules) {
    if (each.kind != Kind::unstated)
      task.schedule = each.kind == Kind::none ? std::nullopt : std::optional(each);
    if (!each.description.empty() || !each.place.empty()) task.description = each.description;
    task.place = each.place;
  }
}

/// The first time at which a run is due and none has started. It sets `next_due_at`.
std::optional<WallTime> find_due(Task& task, const Schedule& schedule, WallTime now) {
  const WallTime known = std::max(schedule.since, task.excused_at.value_or(WallTime{}));
  if (schedule.kind == Kind::always) {
    if (!task.holders.empty()) return std::nullopt;
    return std::max(known, task.last_run ? task.last_run->ended_at : WallTime{});
  }
  try {
    const calendar::Timetable timetable(schedule);
    WallTime due = timetable.due_after(known);
    if (task.last_started_at) {
      // The key tells which firing a host meant, however fast its clock is.
      const WallTime start = *task.last_started_at;
      const WallTime meant = parse_utc(task.last_key).value_or(start);
      const bool early = meant > start && meant <= timetable.next(start);
      due = std::max<WallTime>(due, timetable.due_after_start(early ? meant : start));
    }
    if (!task.pause) task.next_due_at = std::max<WallTime>(due, timetable.next(now));
    return due;
  } catch (const BadInput& error) {
    task.schedule_problem = error.what();
    return std::nullopt;
  }
}

/// A launcher may die before its retry, so that is expected for only a minute longer.
std::optional<WallTime> find_retry(const Task& task, WallTime now) {
  if (!task.last_run || !task.last_run->retry_at) return std::nullopt;
  const bool runs = !task.holders.empty() && task.holders.back().once == task.last_run->once;
  return runs || now < *task.last_run->retry_at + std::chrono::minutes{1} ? task.last_run->retry_at
                                                                          : std::nullopt;
}

/// Since when it is failing, if it is.
std::optional<WallTime> find_failure(const Task& task, WallTime now) {
  if (!task.failed_items.empty()) return task.failed_items.back().failed_at;
  if (task.retry_at) return std::nullopt;
  // An item that has failed is either listed, or tried again.
  if (task.last_run ? !task.last_run->item.empty() : task.queue.has_value()) return std::nullopt;
  if (!task.is_failure(task.last_outcome, task.last_run ? task.last_run->exit_code : std::nullopt))
    return std::nullopt;
  if (task.schedule && task.leads() && !task.holders.empty() &&
      now - task.holders.back().since >= std::min(settled_leader, task.schedule->late))
    return std::nullopt;
  return task.last_run ? task.last_run->ended_at : task.last_started_at.value_or(now);
}

void judge(Task& task, WallTime now) {
  choose_schedule(task);
  task.retry_at = find_retry(task, now);
  const std::optional<WallTime> due =
      task.schedule ? find_due(task, *task.schedule, now) : std::nullopt;
  const auto silent = std::find_if(task.holders.begin(), task.holders.end(),
                                   [now](const Lease& run) { return run.silent(now); });
  if (task.pause) {
    task.health = Health::paused;
  } else if (silent != task.holders.end()) {
    task.health = Health::silent;
    task.since = silent->renewed_at;
  } else if (due && task.schedule && now > *due + task.schedule->late) {
    task.health = Health::missed;
    task.since = due;
  } else if (const std::optional<WallTime> failure = find_failure(task, now)) {
    task.health = Health::failing;
    task.since = failure;
  }
}

}  // namespace

bool Task::is_failure(std::string_view outcome, std::optional<std::int64_t> exit_code) const {
  if (outcome != "failed") return outcome == "timed_out" || outcome == "lost";
  const std::int64_t signal = exit_code.value_or(0) - exit_code::signal_base;
  return !leads() || (signal != SIGTERM && signal != SIGINT);
}

Fleet assess(Facts status) {
  Fleet fleet{.now = status.now,
              .schedulers = std::move(status.schedulers),
              .freezes = std::move(status.freezes)};
  fleet.tasks.reserve(status.tasks.size());
  for (TaskFacts& task : status.tasks)
    judge(fleet.tasks.emplace_back(Task{std::move(task)}), fleet.now);
  return fleet;
}

void put_trouble_first(Fleet& fleet) {
  std::stable_sort(fleet.tasks.begin(), fleet.tasks.end(),
                   [](const Task& one, const Task& other) { return one.health < other.health; });
}

std::string describe(const Expectation& expectation) {
  if (expectation.kind == Kind::firings) return expectation.expression;
  if (expectation.kind == Kind::periods) return "per " + expectation.expression;
  return std::string(expectation.kind_name());
}

}  // namespace pgsolo::health
