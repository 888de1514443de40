#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/lease.hpp"

namespace pgsolo {

/// Watches other launchers' runs on this host's own clock. A run whose renewal counter has stood
/// still for its bound and a margin has no command any more, whatever became of its host.
class Vigil {
 public:
  /// `seen_at` must be taken after the answer that held `leases` arrived.
  void observe(const std::vector<Lease>& leases, Instant seen_at);

  /// When an observed run is certainly dead, unless it renews first.
  [[nodiscard]] Instant dead_at(const Lease& run) const;

  /// Whether an observed run has renewed under this watch.
  [[nodiscard]] bool saw_renewal(const Lease& run) const;

  /// For when contact is lost: holders get their time to come back, and a counter may have gone
  /// back in a failover.
  void restart() { runs_.clear(); }

 private:
  struct Sighting {
    std::int64_t renewals = 0;
    Instant since;
    bool moved = false;
  };
  std::map<std::string, Sighting> runs_;
};

}  // namespace pgsolo
