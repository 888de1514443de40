// What the reading commands print without --json.
#pragma once

#include <string>
#include <vector>

#include "report/doctor.hpp"
#include "store/reports.hpp"

namespace pgsolo::report {

/// "3m10s ago".
std::string ago(WallTime then, WallTime now);

/// `alone` is for one task that was asked for by name, which gets more room.
std::string status_table(const store::Status& status, bool alone);
std::string history_table(const std::vector<store::HistoryEntry>& entries, WallTime now,
                          bool one_task);
std::string findings_text(const std::vector<Finding>& findings);

/// In Prometheus's text format.
std::string metrics_text(const store::Status& status);

}  // namespace pgsolo::report
