// The rule at the end of a zone's file (RFC 8536). Abseil follows it, but neither shows it nor
// takes it by itself.
#pragma once

#include <filesystem>
#include <string>

namespace pgsolo::calendar {

/// Empty if the file can't be read, or has none.
std::string read_zone_rule(const std::filesystem::path& file);

/// The bytes of a file for a zone that has always had this rule. Empty if it is no rule.
std::string zone_file_for(const std::string& rule);

}  // namespace pgsolo::calendar
