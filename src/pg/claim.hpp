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
  bool ignore_pause = false;
  bool has_place = false;
};

/// Compare-and-set: it succeeds only if nobody has claimed or paused any of the keys since `seen`
/// was read, and on the same timeline. It then uses an attempt of the once-key, and gives up the
/// place in the line. A session that isn't pinned tries the advisory locks for just this moment.
/// Returns the run's start.
std::optional<WallTime> claim(Ledger& ledger, const Claim& claim, const Snapshot& seen);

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
