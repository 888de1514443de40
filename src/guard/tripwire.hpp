#pragma once

#include <sys/types.h>

#include <vector>

#include "os/clock.hpp"
#include "os/fd.hpp"

namespace pgsolo::guard {

/// Has the kernel kill the command's process group if the guard can't.
///
/// Closing one end of a socket pair signals the owner of the other. The guard alone holds both,
/// so its death, however it comes, is the group's. Two timers deal with a guard that is stopped:
/// one wakes it when it has work to do, and one kills it if that doesn't help.
class Tripwire {
 public:
  Tripwire();
  Tripwire(const Tripwire&) = delete;
  Tripwire& operator=(const Tripwire&) = delete;
  ~Tripwire() = default;

  void arm(pid_t group);
  void disarm();
  void wake_at(Instant when) { wake_.set(when); }
  void trip_at(Instant when) { trip_.set(when); }

  /// No other process may keep these open.
  [[nodiscard]] std::vector<int> fds() const { return {ends_.first.get(), ends_.second.get()}; }

 private:
  std::pair<os::Fd, os::Fd> ends_;
  os::SignalTimer wake_;
  os::SignalTimer trip_;
};

}  // namespace pgsolo::guard
