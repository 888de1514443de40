#include "os/process.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <memory>

#include "core/failure.hpp"
#include "core/text.hpp"
#include "os/fd.hpp"

namespace pgsolo::os {
namespace {

/// Empty if the process has gone, or is a zombie with no thread left.
std::optional<Process> read_process(pid_t pid) {
  const Fd file(::open(fmt::format("/proc/{}/stat", pid).c_str(), O_RDONLY | O_CLOEXEC));
  const std::string line = file ? read_all(file.get(), 4096).value_or("") : "";
  // The name stands in parentheses, and may contain them.
  const std::size_t open = line.find('(');
  const std::size_t close = line.rfind(") ");
  if (open == std::string::npos || close == std::string::npos) return std::nullopt;
  const std::vector<std::string> fields = split(line.substr(close + 2), ' ');
  constexpr std::size_t threads = 17;
  if (fields.size() <= threads) return std::nullopt;
  const auto number = [&fields](std::size_t at) {
    return static_cast<pid_t>(parse_integer(fields[at]).value_or(0));
  };
  if (fields[0] == "Z" && number(threads) <= 1) return std::nullopt;
  return Process{pid,
                 number(1),
                 number(2),
                 number(3),
                 fields[0] == "R" || fields[0] == "D",
                 line.substr(open + 1, close - open - 1)};
}

}  // namespace

std::vector<Process> descendants(const std::vector<pid_t>& spared) {
  std::multimap<pid_t, Process> by_parent;
  const std::unique_ptr<DIR, int (*)(DIR*)> proc(::opendir("/proc"), ::closedir);
  while (const dirent* entry = proc ? ::readdir(proc.get()) : nullptr) {
    const auto pid = static_cast<pid_t>(parse_integer(entry->d_name).value_or(0));
    if (pid == 0 || std::find(spared.begin(), spared.end(), pid) != spared.end()) continue;
    if (std::optional<Process> process = read_process(pid))
      by_parent.emplace(process->parent, *process);
  }
  std::vector<Process> found;
  for (std::size_t visited = 0; visited <= found.size(); ++visited) {
    const auto [first, last] =
        by_parent.equal_range(visited == 0 ? ::getpid() : found[visited - 1].pid);
    for (auto child = first; child != last; ++child) found.push_back(child->second);
    by_parent.erase(first, last);
  }
  return found;
}

bool is_ancestor(pid_t pid) {
  for (pid_t above = ::getppid(); above > 0;) {
    if (above == pid) return true;
    const std::optional<Process> process = read_process(above);
    above = process ? process->parent : 0;
  }
  return false;
}

bool has_children() {
  siginfo_t info{};
  return ::waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

bool is_child(pid_t pid) {
  siginfo_t info{};
  return ::waitid(P_PID, static_cast<id_t>(pid), &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void become_subreaper() { check(::prctl(PR_SET_CHILD_SUBREAPER, 1), "become a subreaper"); }

std::optional<ChildEvent> next_child_event() {
  ChildEvent event;
  event.pid = ::waitpid(-1, &event.status, WNOHANG | WUNTRACED | __WALL);
  return event.pid > 0 ? std::optional(event) : std::nullopt;
}

void reap(pid_t pid) {
  while (::waitpid(pid, nullptr, 0) < 0 && errno == EINTR) {
  }
}

int shell_code(int status) {
  return WIFSIGNALED(status) ? exit_code::signal_base + WTERMSIG(status) : WEXITSTATUS(status);
}

pid_t fork_child(const std::function<int()>& body) {
  const pid_t pid = check(::fork(), "fork");
  if (pid != 0) return pid;
  try {
    ::_exit(body());
  } catch (...) {
    ::_exit(exit_code::internal);
  }
}

void die_with(pid_t parent) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(exit_code::stopped);
}

#ifdef __SANITIZE_ADDRESS__
extern "C" void __lsan_do_leak_check();
#endif

void exit_now(int code) {
#ifdef __SANITIZE_ADDRESS__
  __lsan_do_leak_check();
#endif
  ::_exit(code);
}

}  // namespace pgsolo::os
