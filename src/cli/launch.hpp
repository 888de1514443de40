// From options to a launcher, for every command that runs something.
#pragma once

#include <string>
#include <vector>

#include "cli/context.hpp"
#include "run/launcher.hpp"

namespace pgsolo::cli {

/// Throws BadInput, also for options that contradict each other.
protocol::Request request_from(const Options& options, const TaskName& task,
                               const std::string& program, Terms defaults = {});

/// Throws BadInput.
run::Job job_from(const Options& options, os::Command command);

/// The exit code for a launcher that a signal ended before it ran anything.
int interrupted_code(const run::Launcher& launcher);

}  // namespace pgsolo::cli
