// Advisory locks: the meeting point with other applications.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pg/session.hpp"
#include "protocol/records.hpp"

namespace pgsolo::store {

/// A session's hold on, or wait for, an advisory lock.
struct AdvisoryLock {
  protocol::LockHolder holder;
  bool shared = false;
  /// Most roles may not see this for other roles' sessions.
  std::optional<WallTime> backend_started_at;
  /// Empty if the session is busy. Most roles may not see this for other roles' sessions.
  std::optional<Duration> idle_for;
  bool state_hidden = false;
  /// It is the backend that answered, which behind a pooler may carry another client's lock.
  bool asking = false;
  std::vector<std::string> blocked_by;
};

/// All of them in this database, holders first. This session must hold none of its own.
std::vector<AdvisoryLock> read_advisory_locks(pg::Session& session);

/// The backends on which a launcher has asked for locks. When a connection is lost, its backend may
/// not notice, and keeps them until it has been idle for the bound.
///
/// They are known by what the server said of them, since a proxy may replace `application_name`.
class OwnBackends {
 public:
  /// For the session's present backend.
  void note_locking(const pg::Session& session, const std::vector<std::string>& keys);
  void note_unlocked(const pg::Session& session);

  [[nodiscard]] bool has(const AdvisoryLock& lock) const;

  /// Ends the earlier ones that still hold a lock, once for each connection, if the role may.
  void end_stale(pg::Session& session);

 private:
  struct Backend {
    pg::Server server;
    std::vector<std::string> keys;

    [[nodiscard]] bool holds(const AdvisoryLock& lock) const;
  };
  std::vector<Backend> backends_;
  /// The time of the connection on which `end_stale` last ran.
  WallTime ended_on_;
};

}  // namespace pgsolo::store
