#pragma once

#include <optional>
#include <string>

#include "run/acquire.hpp"
#include "run/succession.hpp"

namespace pgsolo::run {

/// Asks for the next item of the queue that `request.task` names. It lives as long as the worker,
/// so that its watch over other workers' runs carries on from item to item.
class ItemContender : public Contender {
 public:
  /// With `drain`, a queue with nothing left is refused as done, and a paused one as busy.
  ItemContender(const Request& request, bool drain) : request_(request), drain_(drain) {}

  void begin(const RunId& id) override;
  Attempt attempt(pg::Ledger& ledger) override;
  void on_lost_contact() override;
  [[nodiscard]] bool left_traces() const override { return claim_unanswered_; }

 private:
  std::optional<Grant> take(pg::Ledger& ledger);
  Attempt survey(pg::Ledger& ledger, const pg::Snapshot& seen);

  const Request& request_;
  bool drain_;
  Lease model_;
  Succession succession_;
  Backoff polls_{std::chrono::milliseconds{10}, std::chrono::seconds{1}};
  /// The timeline that has been waited out, and until when to claim on it without a snapshot.
  std::string timeline_;
  Instant trusted_until_;
  bool claim_unanswered_ = false;
};

}  // namespace pgsolo::run
