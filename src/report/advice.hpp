// The commands that someone might run next.
#pragma once

#include <string>
#include <vector>

#include "health/judge.hpp"
#include "store/reports.hpp"

namespace pgsolo::report {

struct Advice {
  /// "See what it printed".
  std::string purpose;
  /// Quoted for a shell.
  std::string command;
  /// Whether it prints the output of the last failure.
  bool shows_failure = false;
};

/// The most useful first. None for a task that is fine and idle.
std::vector<Advice> advise(const health::Task& task);

std::string resume_line(const health::Pausable& subject);

/// Shows that run's output.
std::string logs_line(const store::HistoryEntry& run);

}  // namespace pgsolo::report
