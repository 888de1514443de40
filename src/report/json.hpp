// The JSON that users' scripts read. Fields may be added, and never removed or renamed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "calendar/crontab.hpp"
#include "health/judge.hpp"
#include "report/doctor.hpp"
#include "store/alerts.hpp"
#include "store/events.hpp"
#include "store/reports.hpp"

namespace pgsolo::report {

/// In quotes and in ASCII. Bytes that aren't UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

std::string status_json(const health::Fleet& fleet);
std::string events_json(const std::vector<store::Event>& events);
/// On one line. `parts` are those that a summary stands for.
std::string alert_json(const health::Alert& alert, const std::vector<health::Alert>& parts = {});
std::string hosts_json(const std::vector<health::Scheduler>& schedulers);
std::string history_json(const std::vector<store::HistoryEntry>& entries);
std::string jobs_json(const std::vector<const calendar::CronJob*>& jobs, WallTime now);
std::string findings_json(const std::vector<Finding>& findings);

}  // namespace pgsolo::report
