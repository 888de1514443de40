#include "store/pauses.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "pg/errors.hpp"
#include "store/columns.hpp"
#include "store/schema.hpp"
#include "store/sql.hpp"

namespace pgsolo::store {
namespace {

void end_pause_if_over(pg::Session& session, const health::Pausable& subject) {
  const pg::Values values{{"keys", std::vector{subject.key}}, {"mark", freeze_mark}};
  const pg::Query ending{sql::end_timed_pauses, values};
  if (!transact_with(session, SchemaLevel::v0_2,
                     {{sql::lock_tasks, values}, {sql::note_timed_pauses, values}, ending}))
    transact_with(session, SchemaLevel::v0_2, {ending});
}

}  // namespace

std::vector<std::string> keys_over(const health::Pausable& task) {
  std::vector<std::string> keys = freeze_keys(task.name);
  keys.insert(keys.begin(), task.key);
  return keys;
}

Pauses::Pauses(pg::Session& session, const std::optional<TaskName>& task) {
  const pg::Value keys =
      task ? std::optional(keys_over(health::Pausable::of(*task))) : std::nullopt;
  for (const pg::Row& row : session.transact({{sql::pauses, {{"keys", keys}}}})) {
    const std::string key = row.text("key");
    health::PauseState& state =
        by_key_[key] = {{key, row.text("name")}, to_pause(row, key), row.maybe_time("excused_at")};
    // It stays on record until a launcher next looks.
    if (!state.pause || !state.pause->over(row.time("now"))) continue;
    state.excused_at = state.pause->until;
    state.pause.reset();
  }
}

std::optional<protocol::Pause> Pauses::on(const health::Pausable& subject) const {
  const auto found = by_key_.find(subject.key);
  return found == by_key_.end() ? std::nullopt : found->second.pause;
}

health::PauseState Pauses::over(const health::Pausable& task) const {
  health::PauseState all{task};
  for (const std::string& key : keys_over(task)) {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) continue;
    if (!all.pause) all.pause = found->second.pause;
    all.excused_at = std::max(all.excused_at, found->second.excused_at);
  }
  return all;
}

std::vector<health::PauseState> Pauses::in_force(const std::string& prefix) const {
  std::vector<health::PauseState> states;
  for (const auto& [key, state] : by_key_) {
    if (state.pause &&
        (state.subject.label().starts_with(prefix) || contains(freeze_keys(prefix), key)))
      states.push_back(state);
  }
  return states;
}

void pause(pg::Session& session, const health::Pausable& subject, const std::string& who,
           const std::string& note, std::optional<Duration> length) {
  if (length) require(session, SchemaLevel::v0_2);
  end_pause_if_over(session, subject);
  const pg::Values values{{"key", subject.key},
                          {"name", pg::null_if_empty(subject.name)},
                          {"who", who},
                          {"note", pg::null_if_empty(note)},
                          {"length", length}};
  std::vector<pg::Query> queries{{sql::create_task, values}};
  if (read_schema_level(session) >= SchemaLevel::v0_2) queries.push_back({sql::time_pause, values});
  queries.push_back({sql::pause, values});
  session.transact(queries);
}

bool await_claims(pg::Session& session) {
  try {
    // Later writers queue behind this lock, so it must not wait long.
    session.transact(
        {{sql::give_way, {{"limit", "100ms"}}}, pg::utility("LOCK pgsolo.task IN SHARE MODE")},
        pg::OnConflict::fail);
    return true;
  } catch (const pg::SqlError& error) {
    if (!pg::is_conflict(error)) throw;
    return false;
  }
}

bool resume(pg::Session& session, const health::Pausable& subject) {
  end_pause_if_over(session, subject);
  const pg::Values values{{"key", subject.key}};
  std::vector<pg::Query> queries{wake_next({.keys = {subject.key}}),
                                 {sql::wake_workers, values, pg::Use::hint}};
  if (read_schema_level(session) >= SchemaLevel::v0_2)
    queries.push_back({sql::note_resume, values});
  queries.push_back({sql::resume, values});
  return !session.transact(queries).empty();
}

}  // namespace pgsolo::store
