// The work that the scheduler forks for.
#pragma once

#include <functional>

#include "service/schedule.hpp"

namespace pgsolo::service {

struct Firing {
  std::shared_ptr<const Entry> entry;
  calendar::Seconds time;
};

enum class Phase { waiting, running };

/// Runs one firing, unless another host does, and logs how that went. A `brief` one holds no
/// connection. `on_phase` is called when it first waits, and when its command starts.
int fire(const Setting& setting, const Firing& firing, bool brief,
         const std::function<void(Phase)>& on_phase);

/// Logs the firings that no host has run since each job's last one.
int report_missed_firings(const Setting& setting, const Schedule& schedule);

void log_skipped(report::Log& log, const Firing& firing, const std::string& reason);

}  // namespace pgsolo::service
