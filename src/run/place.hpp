#pragma once

#include <optional>

#include "pg/ledger.hpp"

namespace pgsolo::run {

/// A launcher's place in the line of waiters.
class Place {
 public:
  /// Finds the place in a snapshot that was read up to `since()`. Returns false if it has lapsed,
  /// so that the snapshot leaves out waiters who are now ahead.
  bool locate(const pg::Snapshot& seen, const RunId& id);

  /// Takes a place, or keeps it alive. Returns whether it is new.
  bool hold(pg::Session& session, const Lease& waiter);

  [[nodiscard]] std::optional<WallTime> since() const { return since_; }

  /// Whether a place was ever asked for, even if no answer came.
  [[nodiscard]] bool requested() const { return requested_; }

  /// The newer `--latest` waiter, or empty.
  [[nodiscard]] const std::string& replaced_by() const { return replaced_by_; }

 private:
  std::optional<WallTime> since_;
  Instant kept_at_;
  std::string replaced_by_;
  bool requested_ = false;
};

}  // namespace pgsolo::run
