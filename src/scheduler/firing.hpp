// The work that the scheduler forks for.
#pragma once

#include <functional>

#include "scheduler/schedule.hpp"
#include "scheduler/skips.hpp"

namespace pgsolo::scheduler {

enum class Phase {
  waiting,
  running,
  /// The schema is too new, so no later firing would run either.
  shut_out,
  /// From the review of a schedule: a job's latest firing was missed.
  missed,
  /// From the registrar: a job has been triggered.
  triggered,
  /// From the registrar: the schedule has been recorded and reviewed.
  registered,
  /// Only its output may be left to pass on.
  done,
  dropped_output,
  /// It stays only to pass on what kept processes print, and isn't to be waited for.
  detached,
};

/// Runs one firing, unless another host does, and logs how that went. A `brief` one holds no
/// connection. `on_phase` is called as each phase begins.
int fire(const service::Setting& setting, const Firing& firing, bool brief, const Skips& skips,
         const std::function<void(Phase)>& on_phase);

}  // namespace pgsolo::scheduler
