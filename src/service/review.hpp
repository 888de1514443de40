#pragma once

#include <functional>

#include "service/firing.hpp"

namespace pgsolo::service {

/// Records a schedule in the database, for which it waits as long as it takes. Given `started_at`,
/// it also logs the firings up to then that no host has run, and calls `on_missed` with each job's
/// latest. Throws SchemaTooNew.
void review_schedule(const Setting& setting, const Schedule& schedule,
                     std::optional<calendar::Seconds> started_at,
                     const std::function<void(const Firing&)>& on_missed);

}  // namespace pgsolo::service
