// What the database knows of the past of a crontab's jobs.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pg/session.hpp"

namespace pgsolo::store {

struct JobSchedule {
  std::string task;
  std::string expression;
  std::string zone;
};

struct JobPast {
  /// Since when it has had this schedule. Empty if the schema has no place for that.
  std::optional<WallTime> scheduled_since;
  std::optional<WallTime> resumed_at;
  /// The newest period on record.
  std::optional<WallTime> last_start;
  std::optional<WallTime> last_end;
};

/// Notes the schedules, if the role may, and returns each task's past.
std::map<std::string, JobPast> record_schedules(pg::Session& session,
                                                const std::vector<JobSchedule>& jobs);

}  // namespace pgsolo::store
