#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pg/session.hpp"
#include "protocol/records.hpp"

namespace pgsolo::store {

/// What a pause is on: a task, or with no name the freeze of a namespace.
struct Pausable {
  std::string key;
  std::string name;

  static Pausable of(const TaskName& task) { return {LockKey::of(task).str(), task.str()}; }
  static Pausable all(const std::string& prefix) { return {std::string(freeze_mark) + prefix, ""}; }

  /// The task's name, or "prod/*".
  [[nodiscard]] std::string label() const {
    return name.empty() ? key.substr(freeze_mark.size()) + '*' : name;
  }
};

struct PauseState {
  Pausable subject;
  /// Empty also if its time is over.
  std::optional<protocol::Pause> pause;
  /// Nothing that was due before this is missed.
  std::optional<WallTime> excused_at;
};

/// The pauses of tasks and namespaces at one moment.
class Pauses {
 public:
  /// Those that bear on this task, or all. It needs a schema.
  Pauses(pg::Session& session, const std::optional<TaskName>& task);

  /// Of that row alone.
  [[nodiscard]] std::optional<protocol::Pause> on(const Pausable& subject) const;

  /// With the freezes over it. Its own pause comes first.
  [[nodiscard]] PauseState over(const Pausable& task) const;

  /// Those in force that bear on the namespace with this prefix.
  [[nodiscard]] std::vector<PauseState> in_force(const std::string& prefix) const;

 private:
  std::map<std::string, PauseState> by_key_;
};

/// Throws UnsafeSetup if it has a `length`, and the schema is too old for that.
void pause(pg::Session& session, const Pausable& subject, const std::string& who,
           const std::string& note, std::optional<Duration> length = std::nullopt);

/// A claim that began before a freeze doesn't see it. This waits a moment until every transaction
/// that was writing a task's row has ended, and returns false if one hasn't.
bool await_claims(pg::Session& session);

/// Returns whether it was paused.
bool resume(pg::Session& session, const Pausable& subject);

}  // namespace pgsolo::store
