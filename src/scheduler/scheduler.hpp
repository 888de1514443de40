#pragma once

#include <functional>

#include "scheduler/schedule.hpp"

namespace pgsolo::scheduler {

/// Forks a launcher for each firing, until a TERM, and then until its jobs have ended. It has no
/// connection but its registrar's: the ledger, asked by each launcher, decides which host runs a
/// firing. `load` reads the schedule again, and may throw BadInput. Returns the exit code.
int run_scheduler(const service::Setting& setting, const Schedule& schedule,
                  const std::function<Schedule()>& load);

}  // namespace pgsolo::scheduler
