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
  /// Empty if the session is busy. Most roles may not see this for other roles' sessions.
  std::optional<Duration> idle_for;
  bool state_hidden = false;
  /// It is the backend that answered, which behind a pooler may carry another client's lock.
  bool asking = false;
  std::vector<std::string> blocked_by;
};

/// All of them in this database, holders first. This session must hold none of its own.
std::vector<AdvisoryLock> read_advisory_locks(pg::Session& session);

}  // namespace pgsolo::store
