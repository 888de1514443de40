// What the page reads beyond the commands' reports.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pg/session.hpp"

namespace pgsolo::store {

/// The resolution of the time line.
using Slot = std::chrono::duration<std::int64_t, std::ratio<600>>;

/// A task's runs that started in one slot, and have ended.
struct Burst {
  WallTime first_start;
  WallTime last_start;
  WallTime last_end;
  std::int64_t runs = 0;
  std::int64_t failures = 0;
  /// When the last of those ended.
  std::optional<WallTime> failed_at;
};

struct ActivityQuestion {
  std::string task;
  /// The start of a slot.
  WallTime from;
  bool leads = false;
};

/// By task, oldest first. Those before `from` are incomplete, but have the last run before it.
std::map<std::string, std::vector<Burst>> read_activity(
    pg::Session& session, const std::vector<ActivityQuestion>& questions);

struct Replay {
  bool standby = false;
  /// The time of the last change that a standby has.
  std::optional<WallTime> up_to;
};

Replay read_replay(pg::Session& session);

}  // namespace pgsolo::store
