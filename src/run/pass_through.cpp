#include "run/pass_through.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "core/duration.hpp"
#include "os/clock.hpp"
#include "os/outlet.hpp"
#include "os/process.hpp"

namespace pgsolo::run {
namespace {

using namespace std::chrono_literals;

bool same_destination() {
  struct stat out {};
  struct stat err {};
  return ::fstat(STDOUT_FILENO, &out) == 0 && ::fstat(STDERR_FILENO, &err) == 0 &&
         out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

bool drained_to(int stream, std::size_t most) {
  return os::Outlet::of(stream).drain(most, longest_duration, os::now() + 50ms);
}

}  // namespace

PassThrough::PassThrough(Reporter& reporter)
    : reporter_(reporter),
      relay_(
          [this](int stream, std::string_view bytes) {
            // Once the command has ended, its pipe is emptied without waiting.
            while (!drained_to(stream, 65536) && !relay_.finishing()) {
            }
            os::Outlet& outlet = os::Outlet::of(stream);
            if (bytes.empty()) return true;
            used_.at(static_cast<std::size_t>(stream)) = true;
            outlet.put(std::string(bytes), std::string::npos);
            return outlet.error() == 0;
          },
          same_destination()) {}

int PassThrough::await_readers(const std::function<bool()>& give_up) {
  bool stalled = false;
  Instant tell_at = os::now() + 10s;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (!used_.at(static_cast<std::size_t>(stream))) continue;
    while (!drained_to(stream, 0) && !give_up()) {
      if (os::now() < tell_at) continue;
      reporter_.say(Level::notice,
                    "the command has ended, and pgsolo waits for its output to be read");
      tell_at = never;
    }
    stalled = !os::Outlet::of(stream).drain(0, 1s) || stalled;
  }
  const int error = take_error();
  used_ = {};
  return error == 0 && stalled ? ETIME : error;
}

int PassThrough::take_error() {
  int found = 0;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    const int error = os::Outlet::of(stream).take_error();
    if (error != 0 && used_.at(static_cast<std::size_t>(stream))) found = error;
  }
  return found;
}

void PassThrough::detach() {
  relay_.finish();
  os::fork_child([this] {
    ::setsid();
    relay_.follow_survivors();
    os::Outlet::drain_all(longest_duration);
    return 0;
  });
}

}  // namespace pgsolo::run
