#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <vector>

#include "os/signals.hpp"
#include "report/log.hpp"

namespace pgsolo::service {

/// Launchers in processes of their own, for `cron`, `work --jobs` and `alert`. They die with this
/// process, and their guards then end their commands. This process must have no connection, and no
/// thread but its log's.
class WorkerPool {
 public:
  explicit WorkerPool(report::Log& log) : log_(log) {}

  /// `body` returns the child's exit code. Its launcher should drain at a signal.
  pid_t start(const std::function<int()>& body);

  struct Departure {
    pid_t pid = 0;
    int code = 0;
  };

  /// A worker that has ended, if any has. Orphans that fall to PID 1 are reaped on the way.
  std::optional<Departure> reap();

  /// Returns the highest exit code. All are dismissed at a signal to end, and when one exits with a
  /// code that is `fatal`. `signals` must have CHLD.
  int await_all(os::SignalQueue& signals, const std::function<bool(int code)>& fatal);

  /// It no longer counts as a worker.
  void let_go(pid_t worker) { std::erase(workers_, worker); }

  /// The first call lets running commands finish, and any later one stops them.
  void dismiss();

  [[nodiscard]] bool empty() const { return workers_.empty(); }
  [[nodiscard]] bool dismissed() const { return dismissed_; }

 private:
  report::Log& log_;
  std::vector<pid_t> workers_;
  bool dismissed_ = false;
};

}  // namespace pgsolo::service
