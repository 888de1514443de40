#include "store/reports.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "store/columns.hpp"
#include "store/promotions.hpp"
#include "store/schema.hpp"
#include "store/sql.hpp"

namespace pgsolo::store {
namespace {

using ByName = std::map<std::string, health::TaskFacts>;

/// The statements take NULL for all tasks.
pg::Values scope_of(const std::optional<TaskName>& task) {
  return {{"key", pg::null_if_empty(task ? LockKey::of(*task).str() : "")}};
}

health::TaskFacts& entry(ByName& tasks, const std::string& name) {
  health::TaskFacts& task = tasks[name];
  if (task.name.empty()) task = {.name = name, .key = LockKey::of(TaskName(name)).str()};
  return task;
}

void add_tasks(pg::Session& session, const std::optional<TaskName>& only, ByName& tasks) {
  for (const pg::Row& row : session.transact({{sql::status_tasks, scope_of(only)}})) {
    health::TaskFacts& task = entry(tasks, row.text("name"));
    task.last_outcome = row.text("last_outcome");
    if (row.maybe_text("ended_at")) {
      task.last_run = {row.time("ended_at"), row.text("host"), row.text("item"),
                       row.maybe_integer("exit_code"), row.text("once")};
      task.last_started_at = row.time("started_at");
      task.last_key = row.text("once");
    } else if (!task.last_outcome.empty()) {
      // The history has been pruned. A token is the time of its claim.
      task.last_started_at = WallTime{row.duration("token")};
    }
    if (row.maybe_text("last_duration_us")) task.last_duration = row.duration("last_duration_us");
    task.last_success_at = row.maybe_time("last_success_at");
    const std::vector<std::string> newest_first = split(row.text("recent"), ' ');
    if (!row.text("recent").empty()) task.recent.assign(newest_first.rbegin(), newest_first.rend());
    for (std::size_t i = 0; i < outcome_names.size(); ++i)
      task.counts.at(i) = row.integer(outcome_names.at(i));
    if (row.flag("is_queue")) task.queue.emplace();
  }
}

void add_leases(const pg::Rows& rows, ByName& tasks) {
  for (const pg::Row& row : rows) {
    const Lease lease = to_lease(row);
    if (lease.state == LeaseState::running) {
      health::TaskFacts& task = entry(tasks, lease.task);
      task.holders.push_back(lease);
      if (row.flag("runs_it") && (!task.last_run || lease.since > task.last_started_at)) {
        task.last_started_at = lease.since;
        task.last_key = lease.once;
      }
    }
    if (lease.state == LeaseState::waiting && lease.fresh(row.time("now")) &&
        lease.ended_by.empty()) {
      entry(tasks, lease.task).waiters.push_back(lease);
    }
  }
}

void add_queues(pg::Session& session, const std::optional<TaskName>& only, ByName& tasks) {
  for (const auto& [name, counts] : count_items(session, only)) {
    health::TaskFacts& task = entry(tasks, name);
    task.queue = counts;
    if (counts.failed == 0) continue;
    for (const pg::Row& failed : session.transact({{sql::failed_items, {{"queue", name}}}})) {
      task.failed_items.push_back(
          {failed.text("item"), failed.integer("attempts"), failed.time("failed_at")});
    }
  }
}

void add_pauses(const Pauses& pauses, const std::string& prefix, ByName& tasks,
                health::Facts& status) {
  for (auto& [name, task] : tasks) {
    const health::PauseState state = pauses.over({task.key, name});
    task.pause = state.pause;
    task.excused_at = state.excused_at;
  }
  status.freezes = pauses.in_force(prefix);
  std::erase_if(status.freezes,
                [](const health::PauseState& each) { return !each.subject.name.empty(); });
}

void add_retries(pg::Session& session, ByName& tasks) {
  std::vector<std::string> failed;
  for (const auto& [name, task] : tasks) {
    if (task.last_run && !task.last_run->once.empty() && task.last_outcome != "succeeded" &&
        task.last_outcome != "stopped")
      failed.push_back(name);
  }
  if (failed.empty()) return;
  for (const pg::Row& row :
       transact_with(session, SchemaLevel::v0_2, {{sql::next_attempts, {{"tasks", failed}}}})
           .value_or(pg::Rows{})) {
    if (std::optional<health::LastRun>& run = tasks.at(row.text("name")).last_run)
      run->retry_at = row.time("due_at");
  }
}

}  // namespace

WallTime read_time(pg::Session& session) {
  return session.transact({{sql::now}}).at(0).time("now");
}

health::Facts read_status(pg::Session& session, const std::optional<TaskName>& task,
                          const std::string& prefix) {
  // The time and the leases come first. A run that starts or ends while we read is then seen once
  // or twice, and never seems to be missing.
  health::Facts status{.now = read_time(session)};
  ByName tasks;
  if (has_schema(session)) {
    const pg::Rows leases = session.transact({{sql::status_leases, scope_of(task)}});
    add_tasks(session, task, tasks);
    add_leases(leases, tasks);
    add_retries(session, tasks);
    add_queues(session, task, tasks);
    const std::optional<std::vector<health::Schedule>> schedules = read_schedules(session, task);
    status.schedules_hidden = !schedules;
    for (const health::Schedule& schedule : schedules.value_or(std::vector<health::Schedule>{}))
      entry(tasks, schedule.task).schedules.push_back(schedule);
    add_pauses(Pauses(session, task), prefix, tasks, status);
    if (schedules) status.schedulers = read_schedulers(session, prefix);
  }
  for (const AdvisoryLock& lock : read_advisory_locks(session)) {
    const protocol::LockHolder& holder = lock.holder;
    if (!holder.foreign || !holder.granted) continue;
    if (task && holder.key == LockKey::of(*task).str()) entry(tasks, task->str());
    for (auto& [name, each] : tasks) {
      if (each.key == holder.key) each.foreign_holders.push_back(holder);
    }
  }
  for (auto& [name, each] : tasks) {
    if (name.starts_with(prefix)) status.tasks.push_back(std::move(each));
  }
  return status;
}

void add_promotion_waits(pg::Session& session, Duration retention, health::Facts& status) {
  const PromotionWaits waits = read_promotion_waits(session, retention);
  for (health::TaskFacts& task : status.tasks) {
    if (const auto left = waits.left.find(task.name); left != waits.left.end())
      task.promotion_wait = left->second;
  }
}

std::vector<HistoryEntry> read_history(pg::Session& session, const Selection& selection) {
  std::vector<HistoryEntry> entries;
  if (!has_schema(session)) return entries;
  pg::Values values = scope_of(selection.task);
  values.insert(
      {{"limit", selection.limit},
       {"prefix", selection.prefix},
       {"since", selection.since},
       {"failed", selection.failed},
       // A token is about the time of its run's start, which lets the index stop early.
       {"least_token", selection.token.value_or(Token{
                           (selection.since - std::chrono::hours{1}).time_since_epoch().count()})},
       {"most_token", selection.token.value_or(Token{value_of(selection.before) - 1})}});
  for (const pg::Row& row : session.transact({{sql::history, values}})) {
    entries.push_back({row.text("task"), Token{row.integer("token")}, row.text("once"),
                       row.text("item"), to_owner(row), row.time("started_at"),
                       row.duration("waited_us"), row.maybe_time("ended_at"), row.text("outcome"),
                       row.maybe_integer("exit_code"), row.maybe_integer("signal")});
  }
  return entries;
}

std::vector<std::string> task_names(pg::Session& session) {
  std::vector<std::string> names;
  if (!has_schema(session)) return names;
  for (const pg::Row& row : session.transact({{sql::task_names}})) {
    names.push_back(row.text("name"));
  }
  for (const health::Schedule& schedule :
       read_schedules(session, std::nullopt).value_or(std::vector<health::Schedule>{}))
    names.push_back(schedule.task);
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace pgsolo::store
