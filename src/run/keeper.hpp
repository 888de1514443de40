#pragma once

#include <functional>
#include <string>
#include <thread>

#include "os/fd.hpp"
#include "run/acquire.hpp"

namespace pgsolo::run {

/// Renews a lease from a thread of its own, and reconnects when it must. The ledger is that
/// thread's for as long as the keeper lives.
class Keeper {
 public:
  /// Called from the keeper's thread.
  struct Hooks {
    /// The new deadline: when the renewal was sent, plus the lease.
    std::function<void(Instant)> on_renewed;
    /// Called at most once, by the deadline, with the reason.
    std::function<void(const std::string&)> on_lost;
    /// Called at most once, with who asked. Renewals go on.
    std::function<void(const std::string&)> on_stop_request;
  };

  /// With `persist`, it goes on trying after a loss, for as long as the run has its rows.
  Keeper(pg::Ledger& ledger, const Request& request, const Grant& grant, bool persist, Hooks hooks);
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper();

 private:
  void keep();
  bool rehearse();
  Instant attend();
  void renew();
  void retake_lock();
  void lose(const std::string& reason);

  pg::Ledger& ledger_;
  const Request& request_;
  Lease run_;
  Instant deadline_;
  bool persist_;
  Hooks hooks_;
  Backoff retries_;
  std::string trouble_;
  bool locked_ = true;
  bool lost_ = false;
  bool gone_ = false;
  bool stop_requested_ = false;
  os::Event quit_;
  std::thread thread_;
};

}  // namespace pgsolo::run
