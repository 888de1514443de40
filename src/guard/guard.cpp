#include "guard/guard.hpp"

#include <unistd.h>

#include "core/text.hpp"
#include "guard/serve.hpp"
#include "os/clock.hpp"
#include "os/process.hpp"

namespace pgsolo::guard {

Guard::Guard(const Plan& plan, const os::InheritedSignals& inherited) {
  // If the guard dies, the command's daemons fall to this process.
  os::become_subreaper();
  if (os::has_children()) {
    for (const os::Process& process : os::descendants()) earlier_children_.push_back(process.pid);
  }
  os::Fd far_end;
  std::tie(socket_, far_end) = os::socket_pair();
  const os::SignalBlock inherited_by_the_guard(os::all_signals());
  pid_ = os::fork_child([&] {
    socket_.close();
    // Out of reach of the terminal, and of a signal to the launcher's whole group.
    ::setpgid(0, 0);
    serve(plan, inherited, far_end.get());
    return 0;
  });
  ::setpgid(pid_, pid_);
}

Guard::~Guard() {
  socket_.close();
  if (!os::is_child(pid_)) return;
  ::kill(pid_, SIGCONT);
  os::reap(pid_);
}

void Guard::prepare(const RunId& run) {
  ++unanswered_;
  send(fd(), {.kind = Kind::prepare}, run.text);
}

std::optional<pid_t> Guard::await_ready(Instant until) {
  std::optional<pid_t> prepared;
  while (reusable_ && os::wait_readable({fd()}, unanswered_ > 0 ? until : Instant{}) >= 0) {
    const Header report = next_report().header;
    if (report.kind == Kind::ready) {
      --unanswered_;
      prepared = report.number;
    } else if (report.kind == Kind::ended) {
      prepared.reset();  // someone has killed it
    }
  }
  if (unanswered_ > 0 || !prepared) reusable_ = false;
  return reusable_ ? prepared : std::nullopt;
}

// NOLINTBEGIN(readability-make-member-function-const): orders change the guard
void Guard::settled() { send(fd(), {.kind = Kind::settled}); }

void Guard::start(const Start& start) {
  send(fd(),
       {.kind = Kind::start,
        .number = start.joined ? 1 : 0,
        .deadline = start.deadline,
        .token = start.token},
       join(start.variables, "\n"));
}

void Guard::extend(Instant deadline) { send(fd(), {.kind = Kind::extend, .deadline = deadline}); }

void Guard::signal(int number, bool whole_group) {
  send(fd(), {.kind = whole_group ? Kind::signal_group : Kind::signal, .number = number});
}

void Guard::stop(Cause cause) { send(fd(), {.kind = Kind::stop, .ending = {.cause = cause}}); }

void Guard::hurry() { send(fd(), {.kind = Kind::hurry}); }
// NOLINTEND(readability-make-member-function-const)

Message Guard::next_report() {
  std::optional<Message> report = receive(fd());
  if (!report) {
    kill_orphans();
    reusable_ = false;
    return {{.kind = Kind::ended, .ending = {.cause = Cause::orphaned}}, ""};
  }
  if (report->header.ending.survivors) reusable_ = false;
  return *report;
}

void Guard::kill_orphans() {
  using namespace std::chrono_literals;
  // Once the guard is reaped, its children are ours.
  if (os::is_child(pid_)) os::reap(pid_);
  // A scan misses the child of a process that forks and exits under it, so look twice.
  for (int empty_scans = 0; empty_scans < 2;) {
    const std::vector<os::Process> orphans = os::descendants(earlier_children_);
    for (const os::Process& orphan : orphans) ::kill(orphan.pid, SIGKILL);
    empty_scans = orphans.empty() ? empty_scans + 1 : 0;
    os::wait_readable({}, os::now() + 10ms);
    while (os::next_child_event()) {
    }
  }
}

}  // namespace pgsolo::guard
