#include "os/helper.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "core/duration.hpp"
#include "core/text.hpp"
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

std::string HelperResult::problem(Duration timeout) const {
  if (!code) {
    return fmt::format("did not end within {}{}", format_duration(timeout),
                       survivor ? fmt::format(", and can't be killed (pid {})", *survivor) : "");
  }
  const std::string_view said = trim(err).substr(0, 300);
  return *code == 0 ? ""
                    : fmt::format("failed with exit {}{}{}", *code, said.empty() ? "" : ": ",
                                  replace_all(said, "\n", " "));
}

HelperResult run_helper(Helper helper, const InheritedSignals& inherited) {
  using namespace std::chrono_literals;
  const Fd input = memory_file(helper.input);
  const auto out = make_pipe();
  const auto err = make_pipe();
  const std::array own{input.get(), out.second.get(), err.second.get()};
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (helper.command.streams.at(i) < 0) helper.command.streams.at(i) = own.at(i);
  }
  helper.command.variables.emplace_back("NOTIFY_SOCKET");
  HeldChild child(helper.command, inherited, {});
  child.release(never, {});

  HelperResult result;
  const Instant began = now();
  while (!result.code && now() - began < helper.timeout && !(helper.give_up && helper.give_up())) {
    wait_readable({out.first.get(), err.first.get()},
                  now() + std::clamp<Duration>((now() - began) / 20, 2ms, 50ms));
    if (int status = 0; ::waitpid(child.pid(), &status, WNOHANG) > 0)
      result.code = shell_code(status);
    take_output(out.first, result.out);
    take_output(err.first, result.err);
  }
  if (result.code) return result;
  ::kill(-child.pid(), SIGKILL);
  if (!reap(child.pid(), now() + 2s)) result.survivor = child.pid();
  return result;
}

std::optional<std::string> find_program(const std::string& name, const std::string& further) {
  if (contains(name, "/"))
    return ::access(name.c_str(), X_OK) == 0 ? std::optional(name) : std::nullopt;
  for (const std::string& folder : split(environment("PATH").value_or("") + ':' + further, ':')) {
    const std::string path = fmt::format("{}/{}", folder, name);
    if (!folder.empty() && ::access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace pgsolo::os
