#pragma once

#include "core/outcome.hpp"
#include "run/acquire.hpp"

namespace pgsolo::run {

/// Records the result of a run whose work ended at `ended_at`, and frees its task. It tries
/// through an outage for `patience`, or until `interrupt` is readable, and then warns and returns
/// false: the task will then be freed by its bound.
bool release(pg::Ledger& ledger, const Request& request, const Grant& grant, const Result& result,
             Instant ended_at, Duration patience, int interrupt);

}  // namespace pgsolo::run
