#include "guard/tree.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <set>

namespace pgsolo::guard {
namespace {

using namespace std::chrono_literals;

/// How long a leftover that is busy gets to call setsid or to flush its output.
constexpr Duration settling_time = 250ms;

std::vector<int> with(std::vector<int> fds, int another) {
  fds.push_back(another);
  return fds;
}

/// Signals the group as one, which a fork can't outrun, and then the others one by one.
void signal_all(const std::vector<os::Process>& processes, pid_t group, int signal) {
  const auto member = [group](const os::Process& process) { return process.group == group; };
  if (std::any_of(processes.begin(), processes.end(), member)) ::kill(-group, signal);
  for (const os::Process& process : processes) {
    if (!member(process)) ::kill(process.pid, signal);
  }
}

/// Takes the guards of nested runs out of `processes`, with all that is below them, and returns
/// the topmost ones. `processes` has parents first.
std::vector<pid_t> extract_nested_guards(std::vector<os::Process>& processes, pid_t command) {
  std::vector<pid_t> guards;
  std::set<pid_t> nested;
  for (const os::Process& process : processes) {
    if (nested.contains(process.parent)) {
      nested.insert(process.pid);
    } else if (process.name == process_name && process.pid != command) {
      nested.insert(guards.emplace_back(process.pid));
    }
  }
  std::erase_if(processes,
                [&nested](const os::Process& each) { return nested.contains(each.pid); });
  return guards;
}

}  // namespace

Tree::Tree(const Plan& plan, const os::InheritedSignals& signals, const os::Family& family,
           Tripwire& tripwire, int launcher)
    : plan_(plan),
      family_(family),
      tripwire_(tripwire),
      launcher_(launcher),
      child_(plan.command, signals, with(tripwire.fds(), launcher)),
      deadline_(plan.grace) {
  tripwire_.arm(pid());
}

void Tree::start(const Start& start) {
  started_ = true;
  joined_ = start.joined;
  if (plan_.timeout) timeout_at_ = os::now() + *plan_.timeout;
  if (plan_.stop_when_lost) deadline_.start(start.deadline);
  tripwire_.trip_at(deadline_.backstop_at());
  child_.release(start.deadline, start.variables);
}

void Tree::extend(Instant deadline) {
  deadline_.extend(deadline);
  tripwire_.trip_at(deadline_.backstop_at());
}

void Tree::signal(int number, bool whole_group) {
  if (number == SIGTERM && stopped_from_above_) return;
  if (ending_.status) {
    // A nested launcher passes the signal on to its own command.
    std::vector<os::Process> processes = doomed();
    extract_nested_guards(processes, pid());
    signal_all(processes, pid(), number);
  } else {
    ::kill(whole_group ? -pid() : pid(), number);
  }
}

void Tree::stop(Cause cause) {
  // A command that has exited by itself keeps its result, unless its leftovers count as part of it.
  const bool complete = ending_.status && plan_.leftovers != Leftovers::wait;
  if (ending_.cause == Cause::none && !complete) ending_.cause = cause;
  if (cause == Cause::enclosing) stopped_from_above_ = true;
  if (!started_) {
    ::kill(pid(), SIGKILL);
    return;
  }
  // A joined run is covered by the enclosing run's bound, which leaves it no grace of its own.
  const bool at_once = joined_ && cause == Cause::orphaned;
  const Instant kill_at = at_once ? os::now() : deadline_.kill_at(os::now());
  if (cause == Cause::lease) deadline_.expire();
  timeout_at_ = never;
  if (std::exchange(spare_daemons_, false)) terminate(kill_at);
}

void Tree::hurry() { kill_at_ = std::min(kill_at_, os::now() + plan_.grace); }

void Tree::terminate(Instant kill_at) {
  kill_at_ = std::min(kill_at_, kill_at);
  leftovers_told_ = true;
  const std::vector<os::Process> processes = doomed();
  // A nested run is stopped through its own guard. If we sent TERM to its command, its launcher
  // would get one too and pass it on. And if the command then exited 0, it would seem to have
  // succeeded, and complete its once-key. KILL still comes from here.
  std::vector<os::Process> own = processes;
  for (const pid_t guard : extract_nested_guards(own, pid())) ::kill(guard, nested_stop_signal());
  signal_all(own, pid(), SIGTERM);
  signal_all(processes, pid(), SIGCONT);
}

void Tree::on_child(const os::ChildEvent& event) {
  if (event.pid != pid()) return;
  if (WIFSTOPPED(event.status)) {
    send(launcher_, {.kind = Kind::suspended, .number = WSTOPSIG(event.status)});
    return;
  }
  ending_.status = event.status;
  ending_.exec_error = started_ ? child_.exec_error() : ECANCELED;
  if (ending_.exec_error == ETIME) ending_.cause = Cause::lease;
  exited_at_ = os::now();
}

std::vector<os::Process> Tree::doomed() const {
  std::vector<os::Process> processes = family_.descendants();
  if (spare_daemons_ && plan_.leftovers != Leftovers::wait && ending_.status) {
    std::erase_if(processes,
                  [ours = ::getsid(0)](const os::Process& each) { return each.session != ours; });
  }
  return processes;
}

void Tree::kill_all(Instant now) {
  if (!ending_.status) {
    spare_daemons_ = false;
    ::kill(-pid(), SIGKILL);
  }
  std::vector<os::Process> processes;
  if (spare_daemons_ && plan_.leftovers != Leftovers::wait) {
    processes = doomed();
    signal_all(processes, pid(), SIGKILL);
  } else {
    processes = family_.kill();
  }
  // Not from `kill_at_`, which is long past if the guard was frozen.
  first_kill_at_ = std::min(first_kill_at_, now);
  const bool stuck = now - first_kill_at_ >= stuck_after && !processes.empty();
  if (stuck && !std::exchange(stuck_reported_, true))
    send(launcher_, {.kind = Kind::stuck}, os::describe(processes));
  next_step_ = std::min(next_step_, now + (stuck ? stuck_interval : rescan_interval));
}

/// For `--leftovers stop`: whether nothing but daemons is left.
bool Tree::leftovers_settled(Instant now) {
  const std::vector<os::Process> processes = doomed();
  if (processes.empty()) {
    // A walk misses the child of a process that forks and exits under it, so look twice.
    const std::vector<os::Process> rest = family_.descendants();
    daemons_ = os::describe(rest);
    if (!rest.empty() && doomed().empty()) return true;
  } else if (!leftovers_told_) {
    const bool busy = std::any_of(processes.begin(), processes.end(),
                                  [](const os::Process& each) { return each.active; });
    if (!busy || now - exited_at_ >= settling_time) {
      send(launcher_, {.kind = Kind::swept}, os::describe(processes));
      terminate(deadline_.kill_at(now));
    }
  }
  // Not every leftover is our own child, whose end would wake us.
  next_step_ = std::min(next_step_,
                        now + std::clamp((now - exited_at_) / 4, rescan_interval, Duration{200ms}));
  return false;
}

std::optional<Ending> Tree::advance() {
  // As the subreaper, the guard has a child for as long as it has any descendant.
  if (ending_.status && !os::has_children()) return ending_;

  const Instant now = os::now();
  if (now >= deadline_.term_at()) stop(Cause::lease);
  if (now >= timeout_at_) stop(Cause::timeout);
  next_step_ = std::min(deadline_.term_at(), timeout_at_);
  if (ending_.status && spare_daemons_ &&
      (plan_.leftovers == Leftovers::keep ||
       (plan_.leftovers == Leftovers::stop && leftovers_settled(now)))) {
    ending_.survivors = true;
    return ending_;
  }
  if (now >= kill_at_) {
    kill_all(now);
  } else {
    next_step_ = std::min(next_step_, kill_at_);
  }
  tripwire_.wake_at(next_step_);
  return std::nullopt;
}

}  // namespace pgsolo::guard
