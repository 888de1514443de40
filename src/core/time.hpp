#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace pgsolo {

using Duration = std::chrono::microseconds;

/// The clock of every deadline: it is never stepped, and it runs on through a suspend.
/// `os::now()` reads it.
struct BootClock {};
using Instant = std::chrono::time_point<BootClock, Duration>;

inline constexpr Instant never = Instant::max();

/// Calendar time. It names periods and dates history; no deadline rests on it.
using WallTime = std::chrono::time_point<std::chrono::system_clock, Duration>;

/// To the second, as `2026-03-01T00:00:00Z`. This is how a period is named.
std::string format_utc(WallTime time);

/// Reads exactly that form.
std::optional<WallTime> parse_utc(const std::string& text);

}  // namespace pgsolo
