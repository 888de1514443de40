#pragma once

#include <optional>
#include <vector>

#include "core/admission.hpp"
#include "pg/claim.hpp"
#include "run/acquire.hpp"
#include "run/place.hpp"
#include "run/succession.hpp"

namespace pgsolo::run {

/// Asks for a task, in any mode.
///
/// It decides from a snapshot, takes the advisory locks, and claims by compare-and-set, which
/// fails if any run has begun since the snapshot. So all that it checked still holds once it has
/// the locks, and it holds nothing while it waits.
class TaskContender : public Contender {
 public:
  explicit TaskContender(const Request& request) : request_(request) {}

  void begin(const RunId& id) override;
  Attempt attempt(pg::Ledger& ledger) override;
  void on_lost_contact() override;
  [[nodiscard]] bool left_traces() const override { return place_.requested() || claim_sent_; }

 private:
  void resolve(pg::Session& session);
  pg::Snapshot survey(pg::Ledger& ledger);
  std::optional<Token> join_enclosing(const pg::Snapshot& seen);
  std::optional<Blocked> find_blocker(pg::Ledger& ledger, const pg::Snapshot& seen);
  std::vector<Lease> competitors(pg::Ledger& ledger, const pg::Snapshot& seen);
  [[nodiscard]] pg::Claim claim_for(const Lease& run) const;
  Attempt take(pg::Ledger& ledger, const pg::Snapshot& seen, Grant grant);
  Blocked explain_contention(pg::Session& session);
  Blocked unless_brief(Blocked blocked, Duration brief);
  Blocked schedule(pg::Ledger& ledger, const pg::Snapshot& seen, Blocked blocked);

  const Request& request_;
  /// What is asked for. Its keys leave out those that an enclosing run holds.
  Lease lease_;
  std::vector<pg::Subject> subjects_;
  std::optional<OnceKey> once_;
  Succession succession_;
  Place place_;
  std::size_t waiters_ahead_ = 0;
  Backoff polls_{std::chrono::milliseconds{4}, std::chrono::seconds{1}};
  Instant started_;
  /// Since when the task has looked free without being so.
  std::optional<Instant> contended_since_;
  /// Until when lapsed places count, as their owners may be reconnecting too.
  std::optional<Instant> lenient_until_ = Instant{};
  bool claim_sent_ = false;
};

}  // namespace pgsolo::run
