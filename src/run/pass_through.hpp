#pragma once

#include <functional>

#include "core/reporter.hpp"
#include "os/relay.hpp"

namespace pgsolo::run {

/// A relay to this process's own stdout and stderr, as if the command wrote there itself: nothing
/// is changed or dropped, a slow reader slows it down, and one that has gone breaks its pipe.
class PassThrough {
 public:
  PassThrough();

  os::Relay& relay() { return relay_; }

  /// Waits until the readers have taken everything, or until `give_up`. Warns of output that is
  /// lost.
  void await_readers(const std::function<bool()>& give_up, Reporter& reporter);

  /// Forks a process that goes on for those that the command has left. The guard must have gone.
  void detach();

 private:
  os::Relay relay_;
  bool told_ = false;
};

}  // namespace pgsolo::run
