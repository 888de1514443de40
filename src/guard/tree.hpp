#pragma once

#include <optional>
#include <string>
#include <vector>

#include "guard/messages.hpp"
#include "guard/plan.hpp"
#include "guard/tripwire.hpp"
#include "os/family.hpp"
#include "os/process.hpp"
#include "protocol/deadline.hpp"

namespace pgsolo::guard {

/// One command and its descendants, from the fork until the last that must end has ended.
/// It is passive: the guard's loop feeds it events and calls `advance`.
class Tree {
 public:
  Tree(const Plan& plan, const os::InheritedSignals& signals, const os::Family& family,
       Tripwire& tripwire, int launcher);

  [[nodiscard]] pid_t pid() const { return child_.pid(); }
  [[nodiscard]] bool started() const { return started_; }

  void start(const Start& start);
  void extend(Instant deadline);
  void signal(int number, bool whole_group);
  void stop(Cause cause);
  void hurry();
  void on_child(const os::ChildEvent& event);

  /// Does what is due. Returns the ending once there is one, and else sets `next_step`.
  std::optional<Ending> advance();
  [[nodiscard]] Instant next_step() const { return next_step_; }

  /// "redis-server (pid 412)" for each daemon that was left alive.
  [[nodiscard]] const std::string& daemons() const { return daemons_; }

 private:
  void terminate(Instant kill_at);
  void kill_all(Instant now);
  bool leftovers_settled(Instant now);
  [[nodiscard]] std::vector<os::Process> doomed() const;

  const Plan& plan_;
  const os::Family& family_;
  Tripwire& tripwire_;
  int launcher_;
  os::HeldChild child_;
  Ending ending_;
  std::string daemons_;
  protocol::Deadline deadline_;
  Instant timeout_at_ = never;
  Instant exited_at_ = never;
  Instant kill_at_ = never;
  Instant first_kill_at_ = never;
  Instant next_step_ = never;
  bool started_ = false;
  bool joined_ = false;
  /// The command has had its TERM, so the one that the launcher got too isn't passed on.
  bool stopped_from_above_ = false;
  bool spare_daemons_ = true;
  bool leftovers_told_ = false;
  bool stuck_reported_ = false;
};

}  // namespace pgsolo::guard
