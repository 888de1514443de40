#pragma once

#include <string>
#include <vector>

#include "pg/session.hpp"

namespace pgsolo::store {

/// The physical standbys that stream from this server, by name.
struct Standbys {
  std::vector<std::string> synchronous;
  std::vector<std::string> asynchronous;
  /// Whether commits wait for a standby, connected or not.
  bool commits_wait = false;
};

/// Works for any role.
Standbys find_standbys(pg::Session& session);

std::string async_failover_problem(const Standbys& standbys);
std::string async_failover_fix(const Standbys& standbys);

}  // namespace pgsolo::store
