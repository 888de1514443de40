#pragma once

#include <string>
#include <vector>

#include "pg/session.hpp"

namespace pgsolo::store {

/// Whatever streams from this server.
struct Sender {
  std::string name;
  /// False for an archiver or a logical client, which can't be promoted.
  bool standby = false;
};

/// The standbys among them, by name.
struct Standbys {
  /// Those that must have a commit before it counts.
  std::vector<std::string> synchronous;
  std::vector<std::string> asynchronous;
  /// Whether commits wait for a standby, connected or not.
  bool commits_wait = false;
};

/// `setting` is `synchronous_standby_names`.
Standbys classify(std::string_view setting, const std::vector<Sender>& senders);

/// Finds none if the role may not ask.
Standbys find_standbys(pg::Session& session);

std::string async_failover_problem(const Standbys& standbys);

/// SQL that can be pasted. Its comment ends with `otherwise`, by default the advice to mute.
std::string async_failover_fix(const Standbys& standbys, std::string otherwise = "");

}  // namespace pgsolo::store
