#pragma once

#include <functional>
#include <string>

#include "core/reporter.hpp"
#include "os/fd.hpp"
#include "os/spawn.hpp"
#include "os/thread.hpp"

namespace pgsolo::run {

/// Runs `--health` from a thread of its own, while a command runs.
class HealthCheck {
 public:
  HealthCheck(Duration every, const os::InheritedSignals& inherited, Reporter& reporter);
  HealthCheck(const HealthCheck&) = delete;
  HealthCheck& operator=(const HealthCheck&) = delete;
  ~HealthCheck() { finish(); }

  /// At the third failure in a row, it calls `on_unhealthy` from its thread, and checks no more.
  void start(os::Command check, std::function<void()> on_unhealthy);

  /// Kills a check that is under way.
  void finish();

 private:
  bool watch(const os::Command& check);

  Duration every_;
  const os::InheritedSignals& inherited_;
  Reporter& reporter_;
  os::Event finished_;
  os::SpareThread thread_;
};

}  // namespace pgsolo::run
