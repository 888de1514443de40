#pragma once

#include "run/launcher.hpp"
#include "service/setting.hpp"

namespace pgsolo::workers {

/// What a queue's workers have in common.
struct Work {
  service::Setting setting;
  protocol::Request request;
  run::Job job;
  /// Whether to end when no item is left.
  bool drain = false;
};

/// Runs the command for each item of the queue, up to `jobs` at once. Returns the exit code.
int run_workers(Work work, std::int64_t jobs);

}  // namespace pgsolo::workers
