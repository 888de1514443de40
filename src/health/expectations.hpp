// Which of a task's schedules counts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "health/facts.hpp"

namespace pgsolo::health {

struct Expectations {
  /// Empty if nothing is expected.
  std::optional<Schedule> schedule;
  std::string description;
  /// The file and the line of a crontab's job.
  std::string place;
};

Expectations find_expectations(const TaskFacts& task);

}  // namespace pgsolo::health
