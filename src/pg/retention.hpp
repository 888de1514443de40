// Dropping what is too old to matter.
#pragma once

#include <string>

#include "pg/ledger.hpp"

namespace pgsolo::pg {

struct Pruned {
  std::int64_t runs = 0;
  std::int64_t periods = 0;
  std::int64_t failed_items = 0;
  /// Whether a batch was full, so that there may be more.
  bool more = false;
};

/// Drops one short batch of a task's history and failed items from before `cutoff`, and folds
/// its periods that had ended by then into a mark. Tokens, counts and `--once` keys stay.
Pruned prune_batch(Session& session, const Subject& task, WallTime cutoff);

}  // namespace pgsolo::pg
