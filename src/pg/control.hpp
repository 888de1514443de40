// What an operator can tell a task.
#pragma once

#include <string>
#include <vector>

#include "core/lease.hpp"
#include "pg/session.hpp"

namespace pgsolo::pg {

/// Asks the task's runs to stop, and returns them. Their leases stay until they have.
std::vector<Lease> request_stop(Session& session, const TaskName& task, const std::string& who);

/// The task's runs, and the database's time.
std::pair<std::vector<Lease>, WallTime> read_runs(Session& session, const TaskName& task);

void pause(Session& session, const TaskName& task, const std::string& who, const std::string& note);

/// Returns whether it was paused.
bool resume(Session& session, const TaskName& task);

/// Returns whether the key was on record.
bool forget(Session& session, const TaskName& task, const std::string& key);

}  // namespace pgsolo::pg
