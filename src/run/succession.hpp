#pragma once

#include <optional>
#include <string>

#include "core/vigil.hpp"
#include "run/acquire.hpp"

namespace pgsolo::run {

/// Establishes that predecessors are dead: those in the ledger, and those that a promotion may
/// have dropped from it. It measures only with this host's own clock.
class Succession {
 public:
  /// Takes over runs that have been silent for long enough, gives back a claim of our `own` whose
  /// answer was lost, and sweeps. Returns whether `seen` is out of date for that.
  bool clear_the_dead(pg::Ledger& ledger, const pg::Snapshot& seen, const RunId& own);

  /// When to look again so as not to miss a death.
  [[nodiscard]] Instant next_death(const pg::Snapshot& seen) const;

  /// Whether a run looks dead, and so is worth watching out even without `--wait`.
  [[nodiscard]] bool suspects(const Lease& run, const pg::Snapshot& seen) const;

  /// Empty if no run that a promotion dropped can still be alive.
  std::optional<Blocked> await_promotion(pg::Ledger& ledger, const pg::Snapshot& seen,
                                         Duration own_bound);

  void restart() { vigil_.restart(); }

 private:
  Vigil vigil_;
  WallTime server_;
  /// A moment by which the promotion had certainly happened.
  std::optional<Instant> promoted_by_;
  Duration longest_bound_anywhere_{0};
};

/// The tasks in `seen` whose old history hasn't been dropped for a while.
std::vector<pg::Subject> untidy_tasks(const pg::Snapshot& seen, Duration retention);

/// If one of the `keys` is paused, says so.
std::optional<Blocked> find_pause(const pg::Snapshot& seen, const std::vector<std::string>& keys);

}  // namespace pgsolo::run
