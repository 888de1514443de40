#include "run/health_check.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/helper.hpp"

namespace pgsolo::run {

HealthCheck::HealthCheck(Duration every, const os::InheritedSignals& inherited, Reporter& reporter)
    : every_(every), inherited_(inherited), reporter_(reporter) {
  thread_.await_rest();
}

void HealthCheck::start(os::Command check, std::function<void()> on_unhealthy) {
  finished_.clear();
  // What it prints goes into the message about its failure.
  check.streams = {-1, -1, -1};
  thread_.run([this, check = std::move(check), on_unhealthy = std::move(on_unhealthy)] {
    if (!watch(check)) on_unhealthy();
  });
}

void HealthCheck::finish() {
  finished_.raise();
  thread_.wait();
}

/// Returns false at the third failure in a row.
bool HealthCheck::watch(const os::Command& check) {
  constexpr int most_failures = 3;
  const Duration timeout = std::max<Duration>(every_, std::chrono::seconds{1});
  const auto finished = [this] { return os::readable(finished_.fd()); };
  int failures = 0;
  for (Instant next = os::now() + every_;
       failures < most_failures && os::wait_readable({finished_.fd()}, next) < 0;) {
    next = os::now() + every_;
    try {
      const std::string problem =
          os::run_helper({check, "", timeout, finished}, inherited_).problem(timeout);
      if (finished()) break;
      failures = problem.empty() ? 0 : failures + 1;
      if (failures > 0)
        reporter_.say(Level::notice, fmt::format("--health {} ({} of {} in a row)", problem,
                                                 failures, most_failures));
    } catch (const std::system_error& error) {
      // That says nothing about the command.
      reporter_.say(Level::notice, fmt::format("--health could not be started: {}", error.what()));
    }
  }
  return failures < most_failures;
}

}  // namespace pgsolo::run
