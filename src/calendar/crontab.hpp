#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "calendar/expression.hpp"
#include "calendar/variables.hpp"
#include "calendar/zone.hpp"

namespace pgsolo::calendar {

inline constexpr std::size_t largest_crontab = std::size_t{1} << 20U;

struct CronJob {
  std::string file;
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
  std::shared_ptr<const Variables> all_variables;
  /// From the `# pgsolo:` comment above it, without `name`, and that comment's line.
  std::vector<std::pair<std::string, std::string>> options;
  std::size_t options_line = 0;

  /// Whether the command ends in `&`.
  [[nodiscard]] bool runs_in_background() const;
  [[nodiscard]] std::map<std::string, std::string> variables() const {
    return all_variables->at(line);
  }
};

struct LineNote {
  std::size_t line = 0;
  std::string message;
};

/// Keeps those of the first lines, in order, and counts the rest.
class LineNotes {
 public:
  void add(std::size_t line, std::string message);
  [[nodiscard]] const std::vector<LineNote>& kept() const { return kept_; }
  [[nodiscard]] std::int64_t left_out() const { return left_out_; }

 private:
  std::vector<LineNote> kept_;
  std::int64_t left_out_ = 0;
};

struct Crontab {
  std::vector<CronJob> jobs;
  LineNotes errors;
  /// What was understood, but won't be honoured.
  LineNotes warnings;
};

struct CrontabFormat {
  bool user_column = false;
  bool seconds = false;
  /// Whether this host can send mail.
  bool mail = false;
  /// The namespace's, for the names of the jobs.
  std::string prefix;
};

/// The names that jobs have taken, in the files that are read together.
struct JobNames {
  std::map<std::string, int> copies;
  /// With the file and the line.
  std::map<std::string, std::pair<std::string, std::size_t>> places;
  /// The one that is being read.
  std::string file;
};

/// Reads every line, whatever is wrong with the ones before. `zone` applies until a `CRON_TZ`.
Crontab parse_crontab(std::string_view bytes, const CrontabFormat& format, const Zone& zone,
                      JobNames& names);
Crontab parse_crontab(std::string_view bytes, const CrontabFormat& format, const Zone& zone);

}  // namespace pgsolo::calendar
