#pragma once

#include <string>
#include <string_view>

#include "core/time.hpp"

namespace pgsolo {

/// Far beyond any use, and small enough that sums of deadlines can't overflow.
inline constexpr Duration longest_duration = std::chrono::days{36500};

/// Reads `500ms`, `1.5s`, `5m`, `1h30m`, `2d`, `5 Minutes`, or a bare number of seconds. Throws
/// BadInput.
Duration parse_duration(std::string_view text);

/// To the millisecond, in the form that `parse_duration` reads.
std::string format_duration(Duration duration);

/// Rounded down for people: `120ms`, `4.2s`, `3m10s`, `5h2m`, `12d`.
std::string format_age(Duration age);

}  // namespace pgsolo
