#pragma once

#include <functional>
#include <optional>

#include "scheduler/firing.hpp"
#include "scheduler/schedule.hpp"
#include "service/setting.hpp"

namespace pgsolo::scheduler {

/// What a scheduler asks of its registrar.
struct Errand {
  /// Whether the schedule is new, as at a start or a reload.
  bool arrives = true;
  /// When the scheduler started, if the firings before that have yet to be reviewed.
  std::optional<calendar::Seconds> review_up_to;
  std::function<void(const Firing&)> on_missed;
  /// Called for each open trigger of any job, once.
  std::function<void(const std::string& job, store::TriggerId)> on_trigger;
  /// Called once the schedule has been recorded and reviewed.
  std::function<void()> on_registered;
};

/// The life of the one process that speaks to the database for a scheduler, which itself must never
/// wait for it. It records the schedule and skipped firings, shows that the scheduler is alive,
/// looks for triggers, and outwaits any outage. At TERM it signs the scheduler off and returns.
/// Throws SchemaTooNew.
void run_registrar(const service::Setting& setting, const Schedule& schedule, const Skips& skips,
                   const Errand& errand);

}  // namespace pgsolo::scheduler
