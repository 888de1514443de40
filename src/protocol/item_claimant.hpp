#pragma once

#include <optional>

#include "core/backoff.hpp"
#include "protocol/claimant.hpp"

namespace pgsolo::protocol {

/// Asks for the next item of the queue that `request.task` names.
class ItemClaimant : public Claimant {
 public:
  /// With `drain`, a queue with nothing left is refused as empty, and a paused one as busy.
  explicit ItemClaimant(bool drain) : drain_(drain) {}

  void begin(const Context& context, const RunId& id) override;
  Attempt attempt(const Context& context) override;
  void on_lost_contact() override;
  [[nodiscard]] bool left_traces() const override { return claim_unanswered_; }

 private:
  Attempt decide(const Context& context, const Snapshot& seen);
  bool put_back_stranded(const Context& context, bool busy);
  std::optional<Grant> claim(const Context& context);

  bool drain_;
  /// Its server is one whose promotion has been waited out.
  ItemClaim claim_;
  /// A busy worker claims without a snapshot until then. It does take one now and then, to make way
  /// for waiters and to notice dead workers.
  Instant next_snapshot_at_;
  /// When to look for stranded items again.
  Instant next_idle_look_at_;
  Instant next_busy_look_at_ = never;
  Backoff polls_{std::chrono::milliseconds{10}, std::chrono::seconds{1}};
  bool claim_unanswered_ = false;
};

}  // namespace pgsolo::protocol
