// The loop around a claimant: connecting, sleeping, and giving up.
#include <algorithm>
#include <exception>

#include "core/backoff.hpp"
#include "core/failure.hpp"
#include "protocol/invariant.hpp"
#include "protocol/protocol.hpp"

namespace pgsolo::protocol {
namespace {

using namespace std::chrono_literals;

/// Without `--wait`, a database that has answered once gets this long to come back: it may hold
/// a claim whose answer was lost.
constexpr Duration longest_blip = 10s;

class Acquisition {
 public:
  Acquisition(const Context& context, Claimant& claimant)
      : context_(context),
        ledger_(context.ledger),
        host_(context.host),
        wait_(context.request.wait),
        claimant_(claimant) {
    if (wait_ && *wait_ != Duration::max()) until_ = started_ + *wait_;
  }

  Acquired run() {
    ledger_.set_limit(never, true);
    while (!ledger_.interrupted()) {
      Attempt attempt = try_once();
      if (auto* grant = std::get_if<Grant>(&attempt)) {
        PGSOLO_INVARIANT(grant->run.keys.empty() ||
                         grant->deadline <= grant->granted_at + grant->run.length);
        return std::move(*grant);
      }
      if (auto* refusal = std::get_if<Refusal>(&attempt)) return std::move(*refusal);
      const Blocked& blocked = std::get<Blocked>(attempt);
      if (host_.now() >= until_ || (!wait_ && !blocked.passing))
        return refusal::Busy{blocked, wait_.has_value()};
      sleep(blocked);
    }
    return refusal::Interrupted{};
  }

 private:
  Attempt try_once() {
    try {
      const bool hung_up = context_.request.attachment == Attachment::brief;
      if (ledger_.connect() && has_connected_ && !hung_up) claimant_.on_lost_contact();
      has_connected_ = true;
      Attempt attempt = claimant_.attempt(context_);
      reconnects_.reset();
      failing_since_ = never;
      return attempt;
    } catch (const Unavailable& error) {
      if (ledger_.interrupted()) return refusal::Interrupted{};
      failing_since_ = std::min(failing_since_, host_.now());
      const bool hopeless = wait_ ? host_.now() >= until_
                                  : !has_connected_ || host_.now() >= failing_since_ + longest_blip;
      if (hopeless || (!ledger_.first_contact() && !context_.request.waits_for_first_contact))
        throw;
      return outage(error);
    } catch (const Failure& error) {
      // In a failover, an address that was right can lead to a standby for a while.
      const bool may_pass =
          ledger_.first_contact() && wait_ && host_.now() < until_ && !ledger_.connected();
      if (!may_pass) throw;
      return outage(error);
    }
  }

  Blocked outage(const Failure& error) {
    claimant_.on_lost_contact();
    return {.obstacle = obstacle::Outage{error.what()},
            .retry_at = host_.now() + reconnects_.next(host_.random()),
            .passing = true};
  }

  void sleep(const Blocked& blocked) {
    host_.tell(event::Waiting{blocked, host_.now() - started_});
    if (context_.request.attachment == Attachment::brief && blocked.retry_at > host_.now() + 100ms)
      ledger_.disconnect();
    ledger_.wait(std::min(blocked.retry_at, until_));
  }

  const Context& context_;
  Ledger& ledger_;
  Host& host_;
  std::optional<Duration> wait_;
  Claimant& claimant_;
  Instant started_ = host_.now();
  Instant until_ = never;
  Instant failing_since_ = never;
  bool has_connected_ = false;
  Backoff reconnects_{50ms, 1s};
};

/// If this fails, the ticket lapses, or a successor takes over the claim.
void withdraw(const Context& context, const RunId& id) {
  const std::optional<std::string> cause = failure_of([&] {
    context.ledger.set_limit(context.host.now() + 1s, false);
    context.ledger.connect();
    settle(context.ledger, id);
  });
  if (cause) context.host.tell(event::WithdrawalFailed{*cause});
}

}  // namespace

Acquired acquire(const Context& context, Claimant& claimant, const RunId& id) {
  claimant.begin(context, id);
  Acquired acquired = refusal::Interrupted{};
  std::exception_ptr failure;
  try {
    acquired = Acquisition(context, claimant).run();
  } catch (const std::runtime_error&) {
    failure = std::current_exception();
  }
  context.host.tell(event::WaitOver{});
  if (!std::holds_alternative<Grant>(acquired) && claimant.left_traces()) withdraw(context, id);
  if (failure) std::rethrow_exception(failure);
  return acquired;
}

}  // namespace pgsolo::protocol
