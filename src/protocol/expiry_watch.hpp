#pragma once

#include <vector>

#include "protocol/records.hpp"

namespace pgsolo::protocol {

/// Watches other launchers' runs on this host's own clock. A run whose renewal counter has stood
/// still for its bound and a margin has no command any more, whatever became of its host.
class ExpiryWatch {
 public:
  /// `now` must be taken after the snapshot arrived.
  void observe(const Snapshot& seen, Instant now);

  /// When a run of the last snapshot is certainly dead, unless it renews first.
  [[nodiscard]] Instant dead_at(const Lease& run) const;

  /// The earliest of those.
  [[nodiscard]] Instant next_death() const;

  /// Whether a run looks dead by the database's clock, and has done nothing to disprove that. It is
  /// then worth waiting for even without `--wait`.
  [[nodiscard]] bool suspects(const Lease& lease, WallTime now) const;

 private:
  struct Sighting {
    RunId id;
    Token token = Token::none;
    std::int64_t renewals = 0;
    Instant dead_at;
    bool has_renewed = false;
  };
  [[nodiscard]] const Sighting* find(const Lease& run) const;

  ServerId server_ = ServerId::none;
  std::vector<Sighting> runs_;
};

}  // namespace pgsolo::protocol
