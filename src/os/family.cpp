#include "os/family.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <optional>

#include "core/failure.hpp"
#include "core/text.hpp"

namespace pgsolo::os {
namespace {

Fd open_to_read(const std::string& path) { return Fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC)); }

/// Empty if it can't be read.
std::string contents(const Fd& file) {
  return read_all(file.get(), std::size_t{1} << 26U).value_or("");
}

std::vector<pid_t> pids_in(const Fd& list) {
  std::vector<pid_t> pids;
  for (const std::string& word : split(contents(list), ' ')) {
    if (const auto pid = parse_integer(word)) pids.push_back(static_cast<pid_t>(*pid));
  }
  return pids;
}

std::vector<pid_t> children_of(pid_t pid) {
  std::vector<pid_t> children;
  std::error_code gone;
  for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", pid), gone), end;
       thread != end; thread.increment(gone)) {
    for (const pid_t child : pids_in(open_to_read(thread->path() / "children")))
      children.push_back(child);
  }
  return children;
}

/// Empty if the process has gone, or is a zombie with no thread left. `parent` is for one that
/// /proc hides.
std::optional<Process> read_process(pid_t pid, pid_t parent) {
  const std::string line = contents(open_to_read(fmt::format("/proc/{}/stat", pid)));
  // The name stands in parentheses, and may contain them.
  const std::size_t open = line.find('(');
  const std::size_t close = line.rfind(") ");
  if (open == std::string::npos || close == std::string::npos) {
    const Process hidden{pid, parent, ::getpgid(pid), ::getsid(pid)};
    return hidden.session < 0 ? std::nullopt : std::optional(hidden);
  }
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

bool is_among(const std::vector<pid_t>& pids, pid_t pid) {
  return std::find(pids.begin(), pids.end(), pid) != pids.end();
}

/// A group that it leads goes too, and with that a child which it is just forking.
void kill_with_group(pid_t pid) {
  ::kill(-pid, SIGKILL);
  ::kill(pid, SIGKILL);
}

}  // namespace

// In the /proc of another PID namespace, our own id is no thread of "self".
Family::Family() : list_(open_to_read(fmt::format("/proc/self/task/{}/children", ::getpid()))) {
  if (list_) return;
  if (errno != ENOENT && errno != EACCES) check(-1, "open /proc");
  throw UnsafeSetup(
      "pgsolo can't list its child processes, and so couldn't stop a command's daemons in time; "
      "mount /proc for this PID namespace, on a kernel with CONFIG_PROC_CHILDREN");
}

std::vector<pid_t> Family::children() const {
  ::lseek(list_.get(), 0, SEEK_SET);
  return pids_in(list_);
}

std::vector<Process> Family::descendants(const std::vector<pid_t>& spared) const {
  std::vector<Process> found;
  const auto add = [&](const std::vector<pid_t>& pids, pid_t parent) {
    for (const pid_t pid : pids) {
      if (is_among(spared, pid)) continue;
      if (std::optional<Process> process = read_process(pid, parent))
        found.push_back(std::move(*process));
    }
  };
  add(children(), ::getpid());
  for (std::size_t visited = 0; visited < found.size(); ++visited)
    add(children_of(found[visited].pid), found[visited].pid);
  return found;
}

std::vector<Process> Family::kill(const std::vector<pid_t>& spared) const {
  // A process that forks and exits, again and again, is always our own child. It must get its KILL
  // before the next fork, so this comes before the slower walk.
  for (const pid_t child : children()) {
    if (!is_among(spared, child)) kill_with_group(child);
  }
  std::vector<Process> rest = descendants(spared);
  for (const Process& process : rest) kill_with_group(process.pid);
  return rest;
}

bool is_ancestor(pid_t pid) {
  for (pid_t above = ::getppid(); above > 0;) {
    if (above == pid) return true;
    const std::optional<Process> process = read_process(above, 0);
    above = process ? process->parent : 0;
  }
  return false;
}

std::string describe(const std::vector<Process>& processes) {
  constexpr std::size_t most = 10;
  std::vector<std::string> names;
  for (const Process& process : processes) {
    if (names.size() == most) break;
    names.push_back(fmt::format(
        "{} (pid {})", process.name.empty() ? "a hidden process" : process.name, process.pid));
  }
  if (processes.size() > most) names.push_back(fmt::format("{} more", processes.size() - most));
  return join(names, ", ");
}

}  // namespace pgsolo::os
