// What an operator can tell a task.
#pragma once

#include <string>
#include <vector>

#include "core/lease.hpp"
#include "pg/session.hpp"

namespace pgsolo::store {

struct Runs {
  std::vector<Lease> leases;
  /// By the database's clock. Unset if there are none.
  WallTime now;
};

Runs read_runs(pg::Session& session, const TaskName& task);

/// Asks the task's runs to stop, and returns them. Their leases stay until they have.
std::vector<Lease> request_stop(pg::Session& session, const TaskName& task, const std::string& who);

/// Tells the task's waiters to give up, and returns them. None of them starts afterwards.
std::vector<Owner> dismiss_waiters(pg::Session& session, const TaskName& task,
                                   const std::string& who);

/// Returns whether the key was on record.
bool forget(pg::Session& session, const TaskName& task, const std::string& key);

struct Valuables {
  std::int64_t once_keys = 0;
  std::int64_t items = 0;
};

Valuables count_valuables(pg::Session& session, const TaskName& task);

/// For a caller that holds the task. Returns false if another has claimed it since. With `forced`,
/// its highest order goes too. It needs `SchemaLevel::v0_2`.
bool remove(pg::Session& session, const TaskName& task, Token held, bool forced);

}  // namespace pgsolo::store
