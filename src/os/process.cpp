#include "os/process.hpp"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "core/backoff.hpp"
#include "core/failure.hpp"
#include "os/clock.hpp"
#include "os/fd.hpp"

namespace pgsolo::os {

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
  event.pid = ::waitpid(-1, &event.status, WNOHANG | WUNTRACED | __WALL | __WNOTHREAD);
  return event.pid > 0 ? std::optional(event) : std::nullopt;
}

bool reap(pid_t pid, Instant until) {
  using namespace std::chrono_literals;
  // It is readable once the child has ended. An old kernel gives none, and then the pauses count.
  const Fd process(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  for (Backoff pauses(1ms, 100ms); ::waitpid(pid, nullptr, WNOHANG) == 0;) {
    if (now() >= until) return false;
    wait_readable({process.get()}, std::min(until, now() + pauses.next(0)));
  }
  return true;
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

void outlive_parent() { ::prctl(PR_SET_PDEATHSIG, 0); }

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
