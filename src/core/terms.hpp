#pragma once

#include <algorithm>

#include "core/time.hpp"

namespace pgsolo {

/// How long after the bound the kernel kills a guard that hasn't finished. A guard that works
/// needs this time to reach descendants outside the command's process group.
inline constexpr Duration backstop_delay = std::chrono::milliseconds{250};

inline constexpr Duration shortest_lease = std::chrono::seconds{1};

/// The bound must fit `idle_session_timeout`, a 32-bit count of milliseconds.
inline constexpr Duration longest_lease = std::chrono::days{7};

struct Terms {
  /// How long the command may go on with no word from the database.
  Duration lease = std::chrono::seconds{60};
  /// From TERM to KILL.
  Duration grace = std::chrono::seconds{10};

  /// By this long after its last renewal was sent, a command has been killed.
  [[nodiscard]] Duration bound() const { return lease + grace; }
  [[nodiscard]] Duration renewal_interval() const { return lease / 5; }
};

/// How long a successor must see no sign of life from a run with this bound. The margin covers
/// the backstop, the time that killing takes, and clocks whose rates differ by 0.1%.
inline Duration silence_needed(Duration bound) { return bound + 2 * backstop_delay + bound / 1000; }

/// Delays that double from `first` up to `longest`, each cut by up to half at random.
class Backoff {
 public:
  Backoff(Duration first, Duration longest) : first_(first), longest_(longest), next_(first) {}

  Duration next(std::uint64_t random) {
    const Duration full = next_;
    next_ = std::min(2 * next_, longest_);
    const auto half = static_cast<std::uint64_t>(full.count() / 2);
    return full - Duration{static_cast<Duration::rep>(random % (half + 1))};
  }
  void reset() { next_ = first_; }

 private:
  Duration first_;
  Duration longest_;
  Duration next_;
};

}  // namespace pgsolo
