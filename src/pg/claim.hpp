// Taking a lease, and keeping it.
#pragma once

#include <optional>
#include <string>

#include "pg/ledger.hpp"

namespace pgsolo::pg {

struct Claim {
  /// The rows to insert, one for each of `keys`. `key` and `task` are the main task's.
  Lease run;
  std::optional<WallTime> period_end;
  /// Whether to claim a task that is paused, or a key that is done.
  bool forced = false;
  bool has_place = false;
};

/// Compare-and-set: it succeeds only if it gets the advisory locks, nobody has claimed or paused
/// any of the keys since `seen` was read, and the once-key is still open. It then uses an attempt
/// of the once-key, gives up the place in the line, and returns the run's start. Otherwise it holds
/// no lock. A pinned session behind a proxy must have called `try_lock`.
std::optional<WallTime> claim(Ledger& ledger, const Claim& claim, const Snapshot& seen);
void rehearse_claim(Ledger& ledger, const Claim& claim, const Snapshot& seen);

struct Renewal {
  /// Whether the write hit all of the run's rows.
  bool held = false;
  /// Who has asked for the run to be stopped, if anyone.
  std::string stopped_by;
};

Renewal renew(Session& session, const Lease& run);

/// For an exclusive run that has renewed in time after a promotion. No run can have been lost
/// beside it, so its successors needn't wait out the promotion.
void adopt_timeline(Ledger& ledger, const Lease& run);

}  // namespace pgsolo::pg
