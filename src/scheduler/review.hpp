#pragma once

#include <functional>

#include "scheduler/firing.hpp"
#include "scheduler/schedule.hpp"

namespace pgsolo::scheduler {

/// For a scheduler that started at this time: logs and records the firings up to then that no host
/// has run, and calls `on_missed` with each job's latest.
void review_schedule(pg::Session& session, const Schedule& schedule, calendar::Seconds started_at,
                     const std::function<void(const Firing&)>& on_missed,
                     const std::function<void(const std::vector<Skip>&)>& record);

}  // namespace pgsolo::scheduler
