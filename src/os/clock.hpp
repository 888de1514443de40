#pragma once

#include <ctime>

#include "core/time.hpp"
#include "os/fd.hpp"

namespace pgsolo::os {

Instant now();
WallTime wall_now();

/// Names the clock of `now`, by the boot and the time namespace. Empty if /proc doesn't tell.
std::string clock_id();

/// A descriptor that is readable from a set time on. Setting it wakes nobody.
class Timer {
 public:
  Timer();
  /// Empty if there is no descriptor for it.
  static std::optional<Timer> if_possible();

  void set(Instant when);
  [[nodiscard]] int fd() const { return fd_.get(); }

 private:
  explicit Timer(Fd fd) : fd_(std::move(fd)) {}
  Fd fd_;
};

/// Has the kernel send this process a signal at a set time, even if the process is stopped.
class SignalTimer {
 public:
  explicit SignalTimer(int signal);
  SignalTimer(const SignalTimer&) = delete;
  SignalTimer& operator=(const SignalTimer&) = delete;
  ~SignalTimer();
  void set(Instant when);

 private:
  long id_ = 0;
};

}  // namespace pgsolo::os
