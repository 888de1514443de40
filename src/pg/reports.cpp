#include "pg/reports.hpp"

#include "core/text.hpp"
#include "pg/schema.hpp"

namespace pgsolo::pg {
namespace {

using ByName = std::map<std::string, TaskStatus>;

/// A condition that picks one task by its name or key column, or all of them.
class Scope {
 public:
  explicit Scope(const std::optional<TaskName>& task) {
    if (task) values_ = {{"name", task->str()}, {"key", LockKey::of(*task).str()}};
  }
  [[nodiscard]] std::string by_key() const { return values_.empty() ? "true" : "key = {key}"; }
  [[nodiscard]] std::string by_queue() const { return values_.empty() ? "true" : "queue = {name}"; }
  [[nodiscard]] Query query(std::string text) const { return {std::move(text), values_}; }

 private:
  Values values_;
};

TaskStatus& entry(ByName& tasks, const std::string& name) {
  TaskStatus& task = tasks[name];
  if (task.name.empty()) task = {.name = name, .key = LockKey::of(TaskName(name)).str()};
  return task;
}

void add_tasks(Session& session, const Scope& scope, ByName& tasks) {
  for (const Row& row : session.transact({scope.query(fmt::format("{}{}", R"(
      SELECT t.*, array_to_string(ARRAY(SELECT outcome FROM pgsolo.run WHERE task = t.name ORDER BY token DESC LIMIT 10), ' ') AS recent,
             (SELECT ended_at FROM pgsolo.run WHERE task = t.name ORDER BY token DESC LIMIT 1) AS last_ended_at
      FROM pgsolo.task AS t WHERE name IS NOT NULL AND )",
                                                                  scope.by_key()))})) {
    TaskStatus& task = entry(tasks, row.text("name"));
    task.pause = to_pause(row);
    task.last_outcome = row.text("last_outcome");
    task.last_ended_at = row.maybe_time("last_ended_at");
    if (row.maybe_text("last_duration_us")) task.last_duration = row.duration("last_duration_us");
    task.last_success_at = row.maybe_time("last_success_at");
    const std::vector<std::string> newest_first = split(row.text("recent"), ' ');
    if (!row.text("recent").empty()) task.recent.assign(newest_first.rbegin(), newest_first.rend());
    for (std::size_t i = 0; i < outcome_names.size(); ++i)
      task.counts.at(i) = row.integer(outcome_names.at(i));
    if (row.flag("is_queue")) task.queue.emplace();
  }
}

void add_leases(Session& session, const Scope& scope, ByName& tasks) {
  for (const Row& row : session.transact(
           {scope.query(fmt::format("SELECT *, clock_timestamp() AS now FROM pgsolo.lease WHERE "
                                    "task IS NOT NULL AND {} ORDER BY since, id",
                                    scope.by_key()))})) {
    const Lease lease = to_lease(row);
    if (lease.state == LeaseState::running) entry(tasks, lease.task).holders.push_back(lease);
    if (lease.state == LeaseState::waiting && lease.fresh(row.time("now")) &&
        lease.ended_by.empty()) {
      entry(tasks, lease.task).waiters.push_back(lease);
    }
  }
}

void add_queues(Session& session, const Scope& scope, ByName& tasks) {
  for (const Row& row : session.transact({scope.query(
           fmt::format("SELECT queue, {} FROM pgsolo.request AS r WHERE {} GROUP BY queue",
                       count_items_sql(), scope.by_queue()))})) {
    TaskStatus& task = entry(tasks, row.text("queue"));
    task.queue = to_queue_counts(row);
    if (task.queue->failed == 0) continue;
    for (const Row& failed : session.transact(
             {{fmt::format("SELECT item, attempts, failed_at FROM pgsolo.request AS r WHERE queue "
                           "= {{queue}} AND {} ORDER BY failed_at DESC LIMIT 100",
                           still_failed_sql),
               {{"queue", task.name}}}})) {
      task.failed_items.push_back(
          {failed.text("item"), failed.integer("attempts"), failed.time("failed_at")});
    }
  }
}

}  // namespace

std::string_view TaskStatus::state() const {
  if (pause) return "paused";
  return holders.empty() ? "idle" : "running";
}

Status read_status(Session& session, const std::optional<TaskName>& task) {
  ByName tasks;
  if (has_schema(session)) {
    const Scope scope(task);
    add_tasks(session, scope, tasks);
    add_leases(session, scope, tasks);
    add_queues(session, scope, tasks);
  }
  for (const Locker& locker : find_lockers(session)) {
    if (locker.is_pgsolo() || !locker.granted) continue;
    if (task && locker.key == LockKey::of(*task).str()) entry(tasks, task->str());
    for (auto& [name, status] : tasks) {
      if (status.key == locker.key) status.strangers.push_back(locker);
    }
  }
  Status status{.now = session.transact({{"SELECT now()", {}}}).at(0).time("now")};
  for (auto& [name, each] : tasks) status.tasks.push_back(std::move(each));
  return status;
}

std::vector<HistoryEntry> read_history(Session& session, const std::optional<TaskName>& task,
                                       std::int64_t limit) {
  std::vector<HistoryEntry> entries;
  if (!has_schema(session)) return entries;
  const Scope scope(task);
  // Task by task, so that each reads only the end of its part of the index.
  Query query = scope.query(fmt::format("{}{}{}{} ORDER BY token DESC, task LIMIT {{limit}}", R"(
      SELECT r.* FROM pgsolo.task AS t,
        LATERAL (SELECT * FROM pgsolo.run WHERE task = t.name ORDER BY token DESC LIMIT {limit}) AS r WHERE )",
                                        scope.by_key(), R"(
      UNION ALL
      SELECT task, token, once, item, host, os_user, pid, program, note, since, waited_us, NULL, state, NULL, NULL
      FROM pgsolo.lease WHERE state = 'running' AND task IS NOT NULL AND )",
                                        scope.by_key()));
  query.values.emplace("limit", limit);
  for (const Row& row : session.transact({query})) {
    entries.push_back({row.text("task"), Token{row.integer("token")}, row.text("once"),
                       row.text("item"), to_owner(row), row.time("started_at"),
                       row.duration("waited_us"), row.maybe_time("ended_at"), row.text("outcome"),
                       row.maybe_integer("exit_code"), row.maybe_integer("signal")});
  }
  return entries;
}

std::vector<std::string> task_names(Session& session) {
  std::vector<std::string> names;
  if (!has_schema(session)) return names;
  for (const Row& row : session.transact({{"SELECT name FROM pgsolo.task WHERE name IS NOT NULL "
                                           "UNION SELECT queue FROM pgsolo.request",
                                           {}}})) {
    names.push_back(row.text("name"));
  }
  return names;
}

std::map<std::string, WallTime> last_period_ends(Session& session,
                                                 const std::vector<std::string>& tasks) {
  std::map<std::string, WallTime> ends;
  if (!has_schema(session)) return ends;
  for (const Row& row : session.transact({{R"(
      SELECT name, period_end FROM unnest({tasks}::text[]) AS name,
        LATERAL (SELECT period_end FROM pgsolo.once WHERE task = name AND period_end IS NOT NULL ORDER BY key DESC LIMIT 1) AS newest)",
                                           {{"tasks", tasks}}}})) {
    ends[row.text("name")] = row.time("period_end");
  }
  return ends;
}

}  // namespace pgsolo::pg
