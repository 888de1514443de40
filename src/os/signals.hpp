#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "os/fd.hpp"

namespace pgsolo::os {

struct Signal {
  int number = 0;
  /// Sent by the kernel, as a terminal's keys are, and so to a whole process group.
  bool from_terminal = false;
  pid_t sender = 0;
};

/// The signal state that this process was given, which a command must get in its turn.
/// pgsolo only ever blocks signals, so the mask and an ignored SIGCHLD are all there is to restore.
class InheritedSignals {
 public:
  /// Records the state, and makes sure that children can be waited for.
  static InheritedSignals capture();
  void restore() const;

  /// Whether the signal was ignored or blocked, so that it wouldn't have its default effect.
  [[nodiscard]] bool muted(int signal) const;

 private:
  InheritedSignals() = default;
  sigset_t mask_{};
  bool child_ignored_ = false;
};

/// Blocks signals and delivers them through a descriptor. They stay blocked after it has gone.
class SignalQueue {
 public:
  explicit SignalQueue(const std::vector<int>& signals);
  [[nodiscard]] int fd() const { return fd_.get(); }
  std::optional<Signal> take();

 private:
  Fd fd_;
};

/// Blocks signals in this thread for as long as it lives.
class SignalBlock {
 public:
  explicit SignalBlock(const sigset_t& signals);
  SignalBlock(const SignalBlock&) = delete;
  SignalBlock& operator=(const SignalBlock&) = delete;
  ~SignalBlock();

 private:
  sigset_t before_{};
};

sigset_t signal_set(const std::vector<int>& signals);
sigset_t all_signals();
void block_signals(const sigset_t& signals);

/// Lets a blocked signal that is pending have its default effect now.
void deliver_pending(int signal);

/// "TERM".
std::string signal_name(int signal);

}  // namespace pgsolo::os
