#pragma once

#include "protocol/deadline.hpp"
#include "sim/link.hpp"

namespace pgsolo::sim {

/// A command and its guard. The guard takes its times from the protocol's Deadline, as the real one
/// does, and the kernel is as slow as the guarantees allow. It must outlive the loop's last step.
class Command {
 public:
  struct Hooks {
    /// It has got TERM. Returns whether it will end by itself, and so needs no help from here.
    std::function<bool()> on_term;
    /// Its last process has gone.
    std::function<void()> on_end;
  };

  /// A `stubborn` one ignores TERM.
  Command(Loop& loop, Checker& checker, const Machine& machine, Checker::Command facts,
          Instant deadline, Duration grace, bool stubborn, Hooks hooks);

  /// It ends by itself.
  void exit(bool succeeded);

  // The launcher's orders to the guard.
  void extend(Instant deadline);
  void stop(Outcome outcome);

  /// A debugger holds the guard from now on, so only the kernel's backstop is left.
  void hold_guard();

  /// The kernel then kills the command.
  void kill_guard();

  /// It is gone, as part of an enclosing command that is.
  void vanish();

  [[nodiscard]] bool alive() const { return alive_; }
  [[nodiscard]] bool guarded() const { return guarded_; }
  [[nodiscard]] Result result() const { return {.outcome = outcome_.value_or(Outcome::lost)}; }

 private:
  void kill();
  void end();
  void set_alarm();

  Loop& loop_;
  Checker& checker_;
  const Machine& machine_;
  Checker::Handle facts_;
  protocol::Deadline deadline_;
  bool stubborn_;
  Hooks hooks_;
  std::optional<Outcome> outcome_;
  Instant kill_at_ = never;
  bool alive_ = true;
  bool guarded_ = true;
  bool guard_held_ = false;
  bool alarm_set_ = false;
};

}  // namespace pgsolo::sim
