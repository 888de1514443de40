#pragma once

#include <chrono>

namespace pgsolo {

using Duration = std::chrono::microseconds;

/// The clock of every deadline: it is never stepped, and it runs on through a suspend.
/// `os::now()` reads it.
struct BootClock {};
using Instant = std::chrono::time_point<BootClock, Duration>;

inline constexpr Instant never = Instant::max();

/// Calendar time. It names periods and dates history; no deadline rests on it.
using WallTime = std::chrono::time_point<std::chrono::system_clock, Duration>;

}  // namespace pgsolo
