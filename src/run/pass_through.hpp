#pragma once

#include <array>
#include <functional>

#include "core/reporter.hpp"
#include "os/relay.hpp"

namespace pgsolo::run {

/// A relay to this process's own stdout and stderr, as if the command wrote there itself: nothing
/// is changed or dropped, a slow reader slows it down, and one that has gone breaks its pipe.
class PassThrough {
 public:
  explicit PassThrough(Reporter& reporter);

  os::Relay& relay() { return relay_; }

  // These need the relay to be finished.

  /// Waits until the readers have taken all that has come since the last call, or until `give_up`.
  /// Returns 0 if they have, ETIME if they haven't, or else the errno of the write that failed.
  int await_readers(const std::function<bool()>& give_up);

  /// Forgets the writes that have failed so far, and returns the errno of one of them, or 0.
  int take_error();

  /// Forks a process that goes on for those that the command has left. The guard must have gone.
  void detach();

 private:
  Reporter& reporter_;
  /// Whether any bytes have gone to each stream, by its number. pgsolo's own log goes there too,
  /// and what becomes of that is no fault of the command's run.
  std::array<bool, 3> used_{};
  os::Relay relay_;
};

}  // namespace pgsolo::run
