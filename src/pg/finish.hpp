// Ending a lease, by its holder or for it.
#pragma once

#include <optional>
#include <vector>

#include "core/lease.hpp"
#include "core/outcome.hpp"
#include "pg/session.hpp"

namespace pgsolo::pg {

/// For a run whose processes are gone: records the result, completes or refunds its once-key,
/// settles its queue request, unlocks, and wakes the next waiter. It may be repeated, and it
/// corrects the record of a run that a successor took for lost. Without a duration, it ends now.
void finish(Session& session, const Lease& run, const Result& result,
            std::optional<Duration> duration);

/// Gets the server ready for the `finish` of a success.
void rehearse_finish(Session& session, const Lease& run);

/// `finish` for whatever the ledger has under this id, which may be a place in the line, or
/// nothing.
void finish_by_id(Session& session, const RunId& id, const Result& result);

/// Records another launcher's run as lost, unless it has renewed since `run` was read.
/// The caller must have watched it out.
void take_over(Session& session, const Lease& run);

/// Deletes the ended leases that no fenced transaction pins, and returns how many.
std::size_t sweep(Session& session, const std::vector<std::string>& keys);

}  // namespace pgsolo::pg
