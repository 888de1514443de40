// Advisory locks: the fast path, and the meeting point with other applications.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/lease.hpp"
#include "pg/session.hpp"

namespace pgsolo::pg {

/// Takes all the keys for a pinned session, or none. It never waits: a backend that did would
/// hold a snapshot, and stall the holder's CREATE INDEX CONCURRENTLY.
bool try_lock(Session& session, const std::vector<std::string>& keys, Mode mode);

/// An SQL condition that tries the keys: for a pinned session until it unlocks, which it must
/// also do after a failure, and for any other until the transaction ends.
std::string lock_sql(const Session& session, const std::vector<std::string>& keys, Mode mode);

Query unlock_statement();
void unlock(Session& session);

/// A session's hold on, or wait for, an advisory lock.
struct Locker {
  /// As `LockKey::str`.
  std::string key;
  std::int64_t pid = 0;
  std::string application;
  std::string user;
  bool shared = false;
  bool granted = false;
  /// Empty if it is busy. Most roles may not see this for other roles' sessions.
  std::optional<Duration> idle_for;
  bool state_hidden = false;
  /// It is the backend that answered, which behind a pooler may carry another client's lock.
  bool asking = false;
  std::vector<std::string> blocked_by;

  [[nodiscard]] bool is_pgsolo() const {
    return !asking && application.starts_with(application_prefix);
  }
};

/// All of them in this database, holders first. This session must hold none of its own.
std::vector<Locker> find_lockers(Session& session);

/// Those that keep this session from taking the keys.
std::vector<Locker> find_rivals(Session& session, const std::vector<std::string>& keys, Mode mode);

/// "application psql (pid 77, user app)".
std::string describe(const Locker& locker);

/// Ends the backends of this session's earlier connections, which may still hold its locks.
void end_own_stale_backends(Session& session);

/// The key under which applications lock `hashtext(name)`.
LockKey hashtext_key(Session& session, const TaskName& name);

}  // namespace pgsolo::pg
