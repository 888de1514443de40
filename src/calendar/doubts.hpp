// What is legal in a crontab, but almost surely a mistake.
#pragma once

#include <string>
#include <string_view>

namespace pgsolo::calendar {

/// Whether a word would be a field of a schedule, and is no program's name.
bool looks_like_field(std::string_view word);

/// The mistake and its fix, or nothing. `text` follows the schedule, and `command` is its part
/// before the first `%`.
std::string doubt_about_command(std::string_view text, const std::string& command, bool seconds);

}  // namespace pgsolo::calendar
