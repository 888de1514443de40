#pragma once

#include <functional>
#include <memory>
#include <string>

#include "os/fd.hpp"
#include "os/thread.hpp"
#include "protocol/protocol.hpp"
#include "store/ledger.hpp"
#include "wording/narrator.hpp"

namespace pgsolo::run {

/// This process, as the ledger will name it. Only the last part of `program`'s path is kept.
Owner this_process(const std::string& program, const std::string& note);

/// Runs the protocol against a real database and this host's clock, and reports its events.
/// The launcher and the library are both built on it.
class LeaseClient : private protocol::Host {
 public:
  LeaseClient(pg::Target target, const protocol::Request& request, Reporter& reporter);
  ~LeaseClient() override { stop_renewing(); }

  struct Hooks {
    /// Before each sleep in `acquire`, with what is being waited for. It may be empty.
    std::function<void(const std::string& state)> on_waiting;
    // These are called from the thread that renews. See `protocol::event`.
    std::function<void(Instant deadline)> on_renewed;
    std::function<void(const std::string& reason)> on_lost;
    std::function<void(const std::string& who)> on_stop_request;
  };
  Hooks hooks;

  [[nodiscard]] RunId new_run_id() { return ledger_.session().new_run_id(); }

  /// It gives up when `interrupt` is readable. Throws a Failure for a request that can't work.
  protocol::Acquired acquire(protocol::Claimant& claimant, const RunId& id, int interrupt);

  /// Until `stop_renewing`, the ledger belongs to a thread that keeps the lease.
  void start_renewing(const protocol::Grant& grant, bool persist);
  void stop_renewing();

  bool release(const protocol::Grant& grant, const Result& result, Instant ended_at,
               Duration timeout, int interrupt);

  /// For use between runs.
  store::Ledger& ledger() { return ledger_; }

 private:
  Instant now() override;
  std::string clock_id() override;
  std::uint64_t random() override;
  bool is_ancestor(std::int64_t pid) override;
  void tell(const protocol::Event& event) override;

  store::Ledger ledger_;
  protocol::Context context_;
  wording::Narrator narrator_;
  os::Event quit_;
  bool renewing_ = false;
  /// Started before the claim, so that no lease is taken that can't be kept.
  std::optional<os::SpareThread> renewer_;
};

}  // namespace pgsolo::run
