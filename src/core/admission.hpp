#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/lease.hpp"

namespace pgsolo {

/// What a launcher asks for, as far as it decides who is in its way.
struct Applicant {
  RunId id;
  std::vector<std::string> keys;
  Mode mode = Mode::exclusive;
  std::int64_t slots = 0;
  /// The lock key of the task that the once-key belongs to, and the once-key.
  std::string once_owner;
  std::string once;
  /// Whether it runs inside another run, which may be what the waiters ahead are waiting for.
  bool nested = false;
};

/// Who keeps an applicant from starting.
struct Obstacles {
  std::vector<Lease> holders;
  /// Ended runs that must be swept away first.
  std::vector<Lease> ended;
  /// One entry for each launcher ahead in the line, in order.
  std::vector<Lease> waiters;

  [[nodiscard]] bool empty() const { return holders.empty() && ended.empty() && waiters.empty(); }
};

/// `leases` has the rows of the applicant's keys, and the runs on any other keys that the waiters
/// among them need. `now` is the database's clock.
Obstacles find_obstacles(const Applicant& applicant, const std::vector<Lease>& leases,
                         WallTime now);

}  // namespace pgsolo
