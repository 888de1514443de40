#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "calendar/crontab.hpp"
#include "cli/context.hpp"
#include "run/launcher.hpp"

namespace pgsolo::cli::cron {

/// A crontab's job, ready to launch.
struct Entry {
  calendar::CronJob job;
  protocol::Request request;
  run::Job launch;
  std::optional<Duration> catch_up;
};

struct Schedule {
  /// Those of the good lines.
  std::vector<std::shared_ptr<const Entry>> entries;
  bool valid = true;
};

/// Reads the file that the command names, and logs each bad line and each warning.
/// Throws BadInput if the file can't be read, or the command's own options are bad.
Schedule load_schedule(const Context& context);

}  // namespace pgsolo::cli::cron
