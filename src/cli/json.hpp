// The JSON that users' scripts read. Fields may be added, and never removed or renamed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pg/diagnosis.hpp"
#include "pg/reports.hpp"

namespace pgsolo::cli {

/// In quotes and in ASCII. Bytes that aren't UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

std::string status_json(const pg::Status& status);
std::string history_json(const std::vector<pg::HistoryEntry>& entries);
std::string findings_json(const std::vector<pg::Finding>& findings);

}  // namespace pgsolo::cli
