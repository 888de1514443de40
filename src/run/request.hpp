#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/lease.hpp"
#include "core/terms.hpp"
#include "pg/session.hpp"

namespace pgsolo::run {

struct OnceKey {
  std::string text;
  /// Set for a period, whose row may be dropped some time after this.
  std::optional<WallTime> period_end;
  /// A key with no row counts as done once the task's periods have been folded up to here.
  std::optional<WallTime> folded_by;

  /// The key that a user has given. Throws BadInput.
  static OnceKey named(const std::string& text);
};

/// How a launcher uses its connection.
enum class Attachment {
  dedicated,  ///< holds the advisory lock on a backend of its own
  pooled,     ///< keeps a connection, but nothing on its backend
  brief,      ///< connects only when it has something to say
};

/// What a launcher asks of the database.
struct Request {
  TaskName task;
  std::vector<TaskName> also;
  std::optional<LockKey> lock_key;
  bool lock_hashtext = false;
  Mode mode = Mode::exclusive;
  std::int64_t slots = 0;

  /// How long to wait, if at all. `Duration::max()` is for ever.
  std::optional<Duration> wait;
  /// Whether a wait also covers a database that has never answered.
  bool waits_for_first_contact = true;
  bool latest = false;
  bool force = false;

  /// If set, it makes the once-key from the database's time at first contact.
  std::function<OnceKey(WallTime)> once;
  std::optional<std::int64_t> attempts;
  std::string unless_sql;

  Terms terms;
  Attachment attachment = Attachment::dedicated;
  /// How long history is kept.
  Duration retention = std::chrono::days{30};
  Owner owner;
  /// Runs that this process may be a part of.
  std::vector<std::string> enclosing;
};

/// This process, as the ledger will name it. Only the last part of `program`'s path is kept.
Owner this_process(const std::string& program, const std::string& note);

pg::SessionOptions session_options(const Request& request);

/// The parts of a lease that follow from the request alone.
Lease lease_for(const Request& request, const RunId& id);

}  // namespace pgsolo::run
