#pragma once

#include <string>
#include <vector>

#include "os/fd.hpp"
#include "report/log.hpp"
#include "scheduler/schedule.hpp"

namespace pgsolo::scheduler {

struct Skip {
  std::string task;
  calendar::Seconds firing;
  std::string reason;
  Duration retention{0};
};

/// Logs skipped firings, and keeps them in a pipe until the registrar can record them, as the
/// reason may be that the database is away. A scheduler shares it with all of its children.
class Skips {
 public:
  explicit Skips(report::Log& log);

  /// It never waits. If about 2,000 are waiting already, the firing is only logged.
  void add(const Firing& firing, const std::string& reason) const;

  /// A batch of those that are waiting.
  [[nodiscard]] std::vector<Skip> take() const;

 private:
  report::Log& log_;
  std::pair<os::Fd, os::Fd> pipe_;
};

}  // namespace pgsolo::scheduler
