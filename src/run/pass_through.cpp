#include "run/pass_through.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "core/duration.hpp"
#include "core/text.hpp"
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

PassThrough::PassThrough()
    : relay_(
          [this](int stream, std::string_view bytes) {
            // Once the command has ended, its pipe is emptied without waiting.
            while (!drained_to(stream, 65536) && !relay_.finishing()) {
            }
            os::Outlet& outlet = os::Outlet::of(stream);
            if (!bytes.empty()) outlet.put(std::string(bytes), std::string::npos);
            return outlet.error() == 0;
          },
          same_destination()) {}

void PassThrough::await_readers(const std::function<bool()>& give_up, Reporter& reporter) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    while (!drained_to(stream, 0) && !give_up()) {
    }
    os::Outlet& outlet = os::Outlet::of(stream);
    if (!outlet.drain(0, 1s))
      reporter.warn("log-stalled", "nothing reads the end of the command's output");
    if (outlet.error() != 0 && outlet.error() != EPIPE && !std::exchange(told_, true))
      reporter.say(Level::error, fmt::format("can't pass on the command's output: {}",
                                             std::strerror(outlet.error())));
  }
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
