#include "service/worker_pool.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "core/failure.hpp"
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

int WorkerPool::await_all(os::SignalQueue& signals, const std::function<bool(int code)>& fatal) {
  int worst = exit_code::ok;
  while (!empty()) {
    os::wait_readable({signals.fd()}, never);
    while (const std::optional<os::Signal> signal = signals.take()) {
      const bool ignored =
          signal->number == SIGCHLD || (signal->number == SIGHUP && !signal->from_terminal);
      if (!ignored) dismiss();
    }
    while (const std::optional<Departure> left = reap()) {
      worst = std::max(worst, left->code);
      if (fatal(left->code) && !dismissed()) dismiss();
    }
  }
  return worst;
}

void WorkerPool::dismiss() {
  for (const pid_t worker : workers_) ::kill(worker, dismissed_ ? SIGQUIT : SIGTERM);
  dismissed_ = true;
}

}  // namespace pgsolo::service
