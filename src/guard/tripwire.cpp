#include "guard/tripwire.hpp"

#include <fcntl.h>

#include <csignal>

namespace pgsolo::guard {

Tripwire::Tripwire() : ends_(os::socket_pair()), wake_(SIGCONT), trip_(SIGKILL) {
  // Both ends, as either may be closed first.
  for (const int end : fds()) {
    os::check(::fcntl(end, F_SETSIG, SIGKILL), "F_SETSIG");
    os::check(::fcntl(end, F_SETFL, O_ASYNC), "O_ASYNC");
  }
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the sockets
void Tripwire::arm(pid_t group) {
  for (const int end : fds()) os::check(::fcntl(end, F_SETOWN, -group), "F_SETOWN");
}

void Tripwire::disarm() {
  arm(0);
  wake_at(never);
  trip_at(never);
}

}  // namespace pgsolo::guard
