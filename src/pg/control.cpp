#include "pg/control.hpp"

#include "core/text.hpp"
#include "pg/ledger.hpp"
#include "pg/line.hpp"
#include "pg/queue.hpp"

namespace pgsolo::pg {

std::vector<Lease> request_stop(Session& session, const TaskName& task, const std::string& who) {
  std::vector<Lease> runs;
  const std::string key = LockKey::of(task).str();
  const Values values{{"key", key}, {"who", who}};
  for (const Row& row : session.transact(
           {{"UPDATE pgsolo.lease SET ended_by = {who} WHERE key = {key} AND state = 'running'",
             values},
            wake_ended_statement(key),
            {"SELECT * FROM pgsolo.lease WHERE key = {key} AND state = 'running' AND ended_by IS "
             "NOT NULL",
             values}})) {
    runs.push_back(to_lease(row));
  }
  return runs;
}

std::pair<std::vector<Lease>, WallTime> read_runs(Session& session, const TaskName& task) {
  std::pair<std::vector<Lease>, WallTime> found;
  for (const Row& row : session.transact({{"SELECT *, clock_timestamp() AS now FROM pgsolo.lease "
                                           "WHERE key = {key} AND state = 'running'",
                                           {{"key", LockKey::of(task).str()}}}})) {
    found.first.push_back(to_lease(row));
    found.second = row.time("now");
  }
  return found;
}

void pause(Session& session, const TaskName& task, const std::string& who,
           const std::string& note) {
  const std::string key = LockKey::of(task).str();
  session.transact({create_task_statement({key, task.str()}),
                    {"UPDATE pgsolo.task SET paused_at = coalesce(paused_at, now()), paused_by = "
                     "{who}, pause_note = coalesce({note}, pause_note) WHERE key = {key}",
                     {{"key", key}, {"who", who}, {"note", null_if_empty(note)}}}});
}

bool resume(Session& session, const TaskName& task) {
  const LockKey key = LockKey::of(task);
  return !session
              .transact({wake_statement({.keys = {key.str()}}),
                         {.text = "SELECT pg_notify({workers}, '')",
                          .values = {{"workers", queue_channel(key)}},
                          .hint = true},
                         {"UPDATE pgsolo.task SET paused_at = NULL, paused_by = NULL, pause_note = "
                          "NULL WHERE key = {key} AND paused_at IS NOT NULL RETURNING key",
                          {{"key", key.str()}}}})
              .empty();
}

bool forget(Session& session, const TaskName& task, const std::string& key) {
  return !session
              .transact(
                  {{"DELETE FROM pgsolo.once WHERE task = {task} AND key = {key} RETURNING key",
                    {{"task", task.str()}, {"key", key}}}})
              .empty();
}

}  // namespace pgsolo::pg
