#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "calendar/expression.hpp"
#include "calendar/zone.hpp"

namespace pgsolo::calendar {

inline constexpr std::size_t largest_crontab = std::size_t{1} << 20U;

struct CronJob {
  std::size_t line = 0;
  std::string name;
  std::string schedule;
  Expression expression;
  Zone zone;
  /// Empty unless the crontab has a user column.
  std::string user;
  std::string command;
  /// What follows the first `%`.
  std::string input;
  std::map<std::string, std::string> variables;
  /// From the `# pgsolo:` comment above it, without `name`, and that comment's line.
  std::vector<std::pair<std::string, std::string>> options;
  std::size_t options_line = 0;
};

struct LineNote {
  std::size_t line = 0;
  std::string message;
};

struct Crontab {
  std::vector<CronJob> jobs;
  std::vector<LineNote> errors;
  /// What was understood, but won't be honoured.
  std::vector<LineNote> warnings;
};

struct CrontabFormat {
  bool user_column = false;
  bool seconds = false;
};

/// Reads every line, whatever is wrong with the ones before. `zone` applies until a `CRON_TZ`.
Crontab parse_crontab(std::string_view bytes, CrontabFormat format, const Zone& zone);

}  // namespace pgsolo::calendar
