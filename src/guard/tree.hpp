#pragma once

#include <optional>
#include <string>
#include <vector>

#include "guard/lifecycle.hpp"
#include "guard/plan.hpp"
#include "guard/tripwire.hpp"
#include "os/family.hpp"
#include "os/process.hpp"

namespace pgsolo::guard {

/// One command and its descendants. It decides nothing: it looks at the processes for its
/// `Lifecycle`, and sends the signals and the reports which that asks for.
class Tree {
 public:
  Tree(const Plan& plan, const os::InheritedSignals& signals, const os::Family& family,
       Tripwire& tripwire, int launcher);

  [[nodiscard]] pid_t pid() const { return child_.pid(); }
  Lifecycle& lifecycle() { return lifecycle_; }

  void start(Start start);
  void on_child(const os::ChildEvent& event);

  /// Does what is due. Returns the ending once there is one, and else sets `wake_at`.
  std::optional<Ending> advance();
  [[nodiscard]] Instant wake_at() const { return wake_at_; }

  /// "redis-server (pid 412)" for each daemon that was left alive.
  [[nodiscard]] const std::string& daemons() const { return daemons_; }

 private:
  Remains look();
  void take(const Action& action);
  void signal(const Action& action);
  void kill(Scope scope);

  const os::Family& family_;
  Tripwire& tripwire_;
  int launcher_;
  os::HeldChild child_;
  Lifecycle lifecycle_;
  Start start_;
  /// What the last look has found, and what was there at the last KILL.
  std::vector<os::Process> leftovers_;
  std::vector<os::Process> killed_;
  std::string daemons_;
  Instant wake_at_ = never;
  bool stuck_reported_ = false;
};

}  // namespace pgsolo::guard
