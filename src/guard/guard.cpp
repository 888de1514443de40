#include "guard/guard.hpp"

#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "core/text.hpp"
#include "guard/serve.hpp"
#include "os/clock.hpp"
#include "os/process.hpp"

namespace pgsolo::guard {

Guard::Guard(const Plan& plan, const os::InheritedSignals& inherited) : grace_(plan.rules.grace) {
  // If the guard dies, the command's daemons fall to this process.
  os::become_subreaper();
  if (os::has_children()) earlier_children_ = family_.children();
  os::Fd far_end;
  std::tie(socket_, far_end) = os::socket_pair();
  const os::SignalBlock inherited_by_the_guard(os::all_signals());
  pid_ = os::fork_child([&] {
    socket_.close();
    for (const int fd : plan.private_fds) ::close(fd);
    // Out of reach of the terminal, and of a signal to the launcher's whole group.
    ::setpgid(0, 0);
    try {
      serve(plan, inherited, far_end.get());
    } catch (const std::system_error& error) {
      send(far_end.get(), {.kind = Kind::failed, .number = error.code().value()});
    }
    return 0;
  });
  ::setpgid(pid_, pid_);
}

Guard::~Guard() {
  socket_.close();
  if (stuck_ || !os::is_child(pid_)) return;
  ::kill(pid_, SIGCONT);
  // A guard that takes longer goes on without us. Nobody has released its command's lease, so that
  // still keeps others out.
  const Duration tidying = std::chrono::seconds{10};
  os::reap(pid_, os::now() + stuck_after + (unsettled_ ? grace_ + tidying : Duration{0}));
}

void Guard::prepare(const RunId& run) {
  ++unanswered_;
  unsettled_ = true;
  send(fd(), {.kind = Kind::prepare}, run.text);
}

std::optional<pid_t> Guard::await_ready(Instant until) {
  // No timer wakes a guard that was stopped before its command has started.
  if (os::is_child(pid_)) ::kill(pid_, SIGCONT);
  std::optional<pid_t> prepared;
  while (reusable_ && os::wait_readable({fd()}, unanswered_ > 0 ? until : Instant{}) >= 0) {
    const Header report = next_report(-1, until).value_or(Message{}).header;
    if (report.kind == Kind::ready) {
      --unanswered_;
      prepared = report.number;
    } else if (report.kind == Kind::failed) {
      reusable_ = false;
      throw std::system_error(report.number, std::generic_category(),
                              "prepare the command's process");
    } else if (report.kind == Kind::ended) {
      prepared.reset();  // someone has killed it
    }
  }
  if (unanswered_ > 0 || !prepared) reusable_ = false;
  return reusable_ ? prepared : std::nullopt;
}

void Guard::settled() {
  unsettled_ = false;
  send(fd(), {.kind = Kind::settled});
}

// NOLINTBEGIN(readability-make-member-function-const): orders change the guard
void Guard::start(const Start& start) {
  send(fd(), {.kind = Kind::start, .deadline = start.deadline, .token = start.token},
       join(start.variables, "\n"));
}

void Guard::extend(Instant deadline) { send(fd(), {.kind = Kind::extend, .deadline = deadline}); }

void Guard::signal(int number, bool whole_group) {
  send(fd(), {.kind = whole_group ? Kind::signal_group : Kind::signal, .number = number});
}

void Guard::stop(Cause cause) { send(fd(), {.kind = Kind::stop, .ending = {.cause = cause}}); }

void Guard::hurry() { send(fd(), {.kind = Kind::hurry}); }

void Guard::delivered() { send(fd(), {.kind = Kind::delivered}); }
// NOLINTEND(readability-make-member-function-const)

std::optional<Message> Guard::next_report(int interrupt, Instant until) {
  if (died_at_ == never) {
    if (os::wait_readable({fd(), interrupt}, until) != fd()) return std::nullopt;
    if (std::optional<Message> report = receive(fd())) {
      if (report->header.ending.survivors) reusable_ = false;
      stuck_ = report->header.kind == Kind::stuck || (stuck_ && report->header.kind != Kind::ended);
      return report;
    }
    died_at_ = os::now();
    reusable_ = false;
    // Once the guard is reaped, its children are ours.
    if (os::is_child(pid_)) os::reap(pid_, died_at_ + stuck_after);
  }
  return kill_orphans(interrupt, until);
}

std::optional<Message> Guard::kill_orphans(int interrupt, Instant until) {
  const auto is_earlier = [this](pid_t child) {
    return std::find(earlier_children_.begin(), earlier_children_.end(), child) !=
           earlier_children_.end();
  };
  do {
    const std::vector<os::Process> orphans = family_.kill(earlier_children_);
    while (os::next_child_event()) {
    }
    // As the subreaper, we have a child for as long as we have any descendant.
    if (const std::vector<pid_t> children = family_.children();
        std::all_of(children.begin(), children.end(), is_earlier)) {
      stuck_ = false;
      return Message{{.kind = Kind::ended, .ending = {.cause = Cause::orphaned}}, ""};
    }
    if (!orphans.empty() && os::now() - died_at_ >= stuck_after && !std::exchange(stuck_, true))
      return Message{{.kind = Kind::stuck}, os::describe(orphans)};
  } while (os::now() < until &&
           os::wait_readable({interrupt}, os::now() + (stuck_ ? stuck_interval : rescan_interval)) <
               0);
  return std::nullopt;
}

}  // namespace pgsolo::guard
