#pragma once

#include <algorithm>

#include "core/time.hpp"

namespace pgsolo {

inline constexpr Duration shortest_lease = std::chrono::seconds{1};

/// The bound must fit `idle_session_timeout`, a 32-bit count of milliseconds.
inline constexpr Duration longest_lease = std::chrono::days{7};

inline constexpr Duration default_retention = std::chrono::days{30};

struct Terms {
  /// How long the command may go on with no word from the database.
  Duration lease = std::chrono::seconds{60};
  /// From TERM to KILL.
  Duration grace = std::chrono::seconds{10};

  /// By this long after its last renewal was sent, a command has been killed.
  [[nodiscard]] Duration bound() const { return lease + grace; }
  [[nodiscard]] Duration renewal_interval() const { return lease / 5; }

  /// How long the database may take over one statement.
  [[nodiscard]] Duration statement_timeout() const {
    return std::clamp<Duration>(lease, std::chrono::seconds{3}, std::chrono::seconds{10});
  }
};

}  // namespace pgsolo
