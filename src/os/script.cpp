#include "os/script.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.hpp"
#include "os/process.hpp"
#include "os/spawn.hpp"

namespace pgsolo::os {
namespace {

/// One read empties a pipe.
void take_output(const Fd& pipe, std::string& text) {
  constexpr std::size_t most = 65536;
  if (!readable(pipe.get())) return;
  std::string bytes(most, '\0');
  const ssize_t got = ::read(pipe.get(), bytes.data(), bytes.size());
  if (got > 0) text.append(bytes, 0, std::min(static_cast<std::size_t>(got), most - text.size()));
}

}  // namespace

ScriptResult run_script(const std::string& script, const InheritedSignals& inherited,
                        Duration timeout) {
  const Fd no_input(check(::open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null"));
  const auto out = make_pipe();
  const auto err = make_pipe();
  HeldChild child({.arguments = {"/bin/sh", "-c", script},
                   .variables = {"NOTIFY_SOCKET"},
                   .streams = {no_input.get(), out.second.get(), err.second.get()}},
                  inherited, {});
  child.release(never, {});
  ScriptResult result;
  for (const Instant until = now() + timeout; !result.code && now() < until;) {
    wait_readable({out.first.get(), err.first.get()}, now() + std::chrono::milliseconds{2});
    if (int status = 0; ::waitpid(child.pid(), &status, WNOHANG) > 0)
      result.code = shell_code(status);
    take_output(out.first, result.out);
    take_output(err.first, result.err);
  }
  if (result.code) return result;
  ::kill(-child.pid(), SIGKILL);
  reap(child.pid());
  return result;
}

}  // namespace pgsolo::os
