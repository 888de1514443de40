#include "cli/crew.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "cli/context.hpp"
#include "os/process.hpp"

namespace pgsolo::cli {

pid_t Crew::start(const std::function<int()>& body) {
  const pid_t parent = ::getpid();
  members_.push_back(os::fork_child([&] {
    os::die_with(parent);
    // Ctrl-C must reach it once, through us.
    ::setsid();
    return reporting_failure(log_, body);
  }));
  return members_.back();
}

std::optional<Crew::Departure> Crew::reap() {
  while (const std::optional<os::ChildEvent> event = os::next_child_event()) {
    if (!WIFSTOPPED(event->status) && std::erase(members_, event->pid) > 0)
      return Departure{event->pid, os::shell_code(event->status)};
  }
  return std::nullopt;
}

void Crew::dismiss() {
  for (const pid_t member : members_) ::kill(member, dismissed_ ? SIGQUIT : SIGTERM);
  dismissed_ = true;
}

}  // namespace pgsolo::cli
