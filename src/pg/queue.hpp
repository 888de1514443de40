// Requests to run the items of a queue.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/outcome.hpp"
#include "pg/ledger.hpp"

namespace pgsolo::pg {

/// What `pgsolo.enqueue` notifies.
std::string queue_channel(const LockKey& queue);

/// Asks for all the items in one transaction, and returns how many were not waiting already.
std::int64_t enqueue(Session& session, const TaskName& queue,
                     const std::vector<std::string>& items);

struct ItemClaim {
  Lease run;
  std::int64_t attempt = 0;
};

/// Takes the oldest due item that isn't running, under a lease like `model`. It gets nothing if
/// the queue is paused, if another kind of run holds its key, or if the server's
/// timeline is no longer `timeline`, which the caller has waited out.
std::optional<ItemClaim> claim_item(Ledger& ledger, const Lease& model,
                                    std::int64_t attempts_allowed, const std::string& timeline);

struct Backlog {
  /// Whether any item is due now.
  bool due = false;
  /// Until the first retry that isn't due yet.
  std::optional<Duration> next_due;
};

Backlog read_backlog(Session& session, const TaskName& queue);

struct QueueCounts {
  std::int64_t waiting = 0;
  std::int64_t running = 0;
  std::int64_t failed = 0;
};

/// Reads the whole queue. Only failures from `since` on are counted.
QueueCounts count_items(Session& session, const TaskName& queue, WallTime since);

/// The columns that `to_queue_counts` reads, as aggregates over requests `r`.
std::string count_items_sql();
QueueCounts to_queue_counts(const Row& row);

/// An SQL condition on a request `r`: it has failed for good, and hasn't been asked for again.
inline constexpr std::string_view still_failed_sql = R"(r.state = 'failed' AND NOT EXISTS (
    SELECT FROM pgsolo.request AS again WHERE again.item = r.item AND again.queue = r.queue AND again.state <> 'failed'))";

/// Deletes the run's request, schedules its retry, or keeps it as failed, if `condition` holds.
Query settle_statement(const Lease& run, const Result& result, const std::string& condition);

}  // namespace pgsolo::pg
