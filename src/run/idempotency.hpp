// Whether the work still needs doing.
#pragma once

#include <optional>

#include "run/acquire.hpp"

namespace pgsolo::run {

struct KeyVerdict {
  std::optional<Refusal> refusal;
  /// The number that the next attempt would have.
  std::int64_t attempt = 0;
};

/// Reads the key after `seen`, so that a run which had left the snapshot has left its mark.
KeyVerdict check_once(pg::Ledger& ledger, const Request& request, const OnceKey& key,
                      const pg::Snapshot& seen);

/// Runs `--unless-sql`. Throws BadInput if the query fails or isn't a boolean.
bool unless_sql_holds(pg::Session& session, const Request& request);

}  // namespace pgsolo::run
