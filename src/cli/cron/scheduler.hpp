#pragma once

#include "cli/cron/schedule.hpp"

namespace pgsolo::cli::cron {

/// Forks a launcher for each firing, until a TERM, and then until its jobs have ended. It has no
/// connection of its own: the ledger, asked by each launcher, decides which host runs a firing.
void run_scheduler(const Context& context, const Schedule& schedule);

}  // namespace pgsolo::cli::cron
