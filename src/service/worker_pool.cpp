#include "service/worker_pool.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "os/process.hpp"

namespace pgsolo::service {

pid_t WorkerPool::start(const std::function<int()>& body) {
  const pid_t parent = ::getpid();
  workers_.push_back(os::fork_child([&] {
    os::die_with(parent);
    // Ctrl-C must reach it once, through us.
    ::setsid();
    return report::reporting_failure(log_, body);
  }));
  return workers_.back();
}

std::optional<WorkerPool::Departure> WorkerPool::reap() {
  while (const std::optional<os::ChildEvent> event = os::next_child_event()) {
    if (!WIFSTOPPED(event->status) && std::erase(workers_, event->pid) > 0)
      return Departure{event->pid, os::shell_code(event->status)};
  }
  return std::nullopt;
}

void WorkerPool::dismiss() {
  for (const pid_t worker : workers_) ::kill(worker, dismissed_ ? SIGQUIT : SIGTERM);
  dismissed_ = true;
}

}  // namespace pgsolo::service
