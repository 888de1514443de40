#pragma once

#include <functional>

#include "service/schedule.hpp"

namespace pgsolo::service {

/// Forks a launcher for each firing, until a TERM, and then until its jobs have ended. It has no
/// connection but its registrar's: the ledger, asked by each launcher, decides which host runs a
/// firing. `load` reads the schedule again, and may throw BadInput. Returns the exit code.
int run_scheduler(const Setting& setting, const Schedule& schedule,
                  const std::function<Schedule()>& load);

}  // namespace pgsolo::service
