// Asking for a queue's items, and counting them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pg/session.hpp"

namespace pgsolo::store {

/// Asks for all the items in one transaction, and returns how many were not waiting already.
std::int64_t enqueue(pg::Session& session, const TaskName& queue,
                     const std::vector<std::string>& items);

struct QueueCounts {
  std::int64_t waiting = 0;
  std::int64_t running = 0;
  std::int64_t failed = 0;
};

/// For one queue or all, by name, leaving out the empty ones. It reads every request. Only failures
/// from `since` on are counted.
std::map<std::string, QueueCounts> count_items(pg::Session& session,
                                               const std::optional<TaskName>& queue,
                                               WallTime since = {});

}  // namespace pgsolo::store
