// What is checked here comes from the manual, and uses none of the guard's own state:
//
// - No process lives past the bound of any run that it is a part of.
// - Nothing is alive a grace after a stop, and nothing gets KILL without a reason.
// - A process gets one TERM from the guards, and gets it before their KILL.
// - A guard reports the end as soon as its last process has gone.
#include "sim/guards.hpp"

#include <algorithm>
#include <csignal>
#include <deque>

#include "guard/lifecycle.hpp"

namespace pgsolo::sim {
namespace {

using namespace std::chrono_literals;
using guard::Action;
using guard::Cause;
using guard::Remains;
using guard::Scope;

/// How long the kernel takes at most to end a process, and to wake a guard.
constexpr Duration teardown = 40ms;
constexpr Duration wake_up = 1ms;

enum class Role { launcher, guard, command, child, daemon };

struct Process {
  std::string name;
  /// The run whose launcher or guard it is, or whose command has started it. 0 is the outermost.
  std::size_t run = 0;
  Role role = Role::command;
  /// How long it takes to exit at TERM. Empty if it ignores that.
  std::optional<Duration> obeys_after;
  bool alive = true;
  bool killed = false;
  int terms = 0;

  /// Whether it is a descendant of this run's guard.
  [[nodiscard]] bool under(std::size_t other) const {
    return run > other || (run == other && role >= Role::command);
  }
  /// Whether it is one that this run's guard signals itself, and not through a nested guard.
  [[nodiscard]] bool directly_under(std::size_t other) const {
    return role == Role::launcher ? run == other + 1 : run == other && role != Role::guard;
  }
};

struct Run {
  guard::Rules rules;
  guard::Lifecycle lifecycle{rules};
  Duration lease{0};
  Process* launcher = nullptr;
  Process* guard = nullptr;
  Process* command = nullptr;
  /// What the guard will find when it next wakes.
  std::vector<std::function<void()>> orders;
  bool stop_from_above = false;

  /// The last deadline that the launcher has been given, and whether it gets more.
  Time deadline{0};
  bool renews = true;
  bool held = false;
  bool hurried = false;
  /// The first time at which the guard had a reason to end anything.
  Time reason_at = Time::max();
  Time wake_at = Time::max();
  Time backstop_at = Time::max();
  std::optional<guard::Ending> ending;

  [[nodiscard]] bool guarded() const { return !guard->killed && guard->alive && !held; }
};

class Guards {
 public:
  Guards(std::uint64_t seed, Tracing tracing) : loop_(seed, tracing) {}

  Played play() {
    for (std::size_t depth = 1 + dice_.roll() % 4; runs_.size() < depth;) add_run();
    for (std::uint64_t left = 1 + dice_.roll() % 4; left > 0; --left) {
      const std::size_t run = dice_.one_in(2) ? 0 : dice_.roll() % runs_.size();
      loop_.at(dice_.between(1ms, 3s), [this, run] { strike(run); });
    }
    // In the end every lease runs out.
    loop_.at(6s, [this] {
      for (Run& run : runs_) run.renews = false;
    });
    while (loop_.violation.empty() && loop_.step(1min)) {
    }
    return {loop_.violation, std::move(loop_.trace), std::move(loop_.counts)};
  }

 private:
  [[nodiscard]] Instant now() const { return Instant{loop_.now()}; }
  static Time time_of(Instant instant) {
    return instant == never ? Time::max() : instant.time_since_epoch();
  }

  Process& spawn(std::size_t run, Role role, const char* name) {
    Process& process = processes_.emplace_back(Process{fmt::format("{}{}", name, run), run, role});
    if (role < Role::command) return process;
    if (dice_.one_in(2)) process.obeys_after = dice_.between(0s, 500ms);
    if (dice_.one_in(3)) loop_.at(dice_.between(1ms, 4s), [this, &process] { exit(process); });
    return process;
  }

  void add_run() {
    using enum guard::Leftovers;
    const std::size_t at = runs_.size();
    guard::Rules rules{.grace = dice_.pick<Duration>({0s, 200ms, 1s, 10s}),
                       .leftovers = dice_.pick<guard::Leftovers>({stop, stop, wait, keep}),
                       .nested = at > 0};
    if (dice_.one_in(4)) rules.timeout = dice_.between(1ms, 3s);
    Run& run = runs_.emplace_back(Run{rules});
    // A run that has joined another has no lease of its own.
    run.lease = at > 0 && dice_.one_in(2) ? 0s : dice_.pick<Duration>({1s, 2s, 20s});
    run.launcher = &spawn(at, Role::launcher, "launcher");
    run.guard = &spawn(at, Role::guard, "guard");
    run.command = &spawn(at, Role::command, "command");
    if (dice_.one_in(2)) spawn(at, Role::child, "child");
    if (dice_.one_in(3)) spawn(at, Role::daemon, "daemon");
    loop_.note(run.guard->name, "has a lease of {} and a grace of {} ms, and leftovers {}",
               run.lease / 1ms, rules.grace / 1ms, static_cast<int>(rules.leftovers));
    if (rules.timeout) loop_.at(*rules.timeout, [this, at] { expect_stop(at); });
    run.deadline = run.lease;
    run.lifecycle.start(now(), run.lease > 0s ? Instant{run.deadline} : never);
    loop_.at(0s, [this, at] { advance(at); });
    if (run.lease > 0s) renew(at);
  }

  void renew(std::size_t at) {
    Run& run = runs_[at];
    if (!run.renews || run.launcher->killed || !run.launcher->alive) {
      run.reason_at = std::min(run.reason_at, run.deadline);
      return loop_.at(run.deadline - 1us + protocol::silence_needed(run.rules.grace),
                      [this, at] { expect_gone(at, "overlap: it lives past the bound of run"); });
    }
    run.deadline = loop_.now() + run.lease;
    order(at, [&run, deadline = Instant{run.deadline}] { run.lifecycle.extend(deadline); });
    loop_.after(run.lease / 5, [this, at] { renew(at); });
  }

  void strike(std::size_t at) {
    Run& run = runs_[at];
    const std::string fault = dice_.pick<std::string>(
        {"stop", "lose", "cut", "resign", "kill", "kill", "kill-guard", "kill-both", "hold-guard"});
    if (run.ending) return;
    loop_.note("--", "{} {}", fault, at);
    loop_.count("faults");
    if (fault == "stop" || fault == "lose") {
      order(at, [this, at, cause = fault == "stop" ? Cause::request : Cause::lease] {
        stop(at, cause);
      });
    }
    if (fault == "resign") {
      order(at, [this, &run] {
        run.hurried = true;
        run.reason_at = std::min(run.reason_at, loop_.now());
        run.lifecycle.forward(SIGINT, false);
        run.lifecycle.hurry(now());
      });
    }
    if (fault == "kill" || fault == "kill-both") kill(*run.launcher);
    if (fault == "kill-guard") kill(*run.guard);
    if (fault == "kill-both")
      loop_.after(dice_.between(0s, 1s), [this, &run] { kill(*run.guard); });
    // Only the outermost: a nested guard that is held while all above it die is a stated limit.
    if (fault == "hold-guard" && at == 0) run.held = true;
    if (fault == "cut" || run.held) run.renews = false;
  }

  // The kernel.

  void kill(Process& process) {
    if (!process.alive || std::exchange(process.killed, true)) return;
    loop_.after(dice_.between(0s, teardown), [this, &process] { exit(process); });
  }

  void exit(Process& process) {
    if (!std::exchange(process.alive, false)) return;
    loop_.note(process.name, "{}", process.killed ? "is killed" : "exits");
    const std::size_t at = process.run;
    Run& run = runs_[at];
    if (process.role == Role::launcher) {
      run.orders.emplace_back([this, at] { stop(at, Cause::orphaned); });
    } else if (process.role == Role::guard && !run.ending) {
      // The tripwire kills the group, and a launcher that is still there kills the rest.
      for (Process* each : select(at, run.launcher->alive ? Scope::all : Scope::group)) kill(*each);
      loop_.after(2 * teardown, [this, &run] { exit(*run.launcher); });
    }
    for (std::size_t above = 0; above <= at; ++above) {
      wake(above);
      if (select(above, Scope::all).empty())
        loop_.after(2 * wake_up, [this, above] { expect_report(above); });
    }
  }

  std::vector<Process*> select(std::size_t at, Scope scope) {
    std::vector<Process*> found;
    for (Process& each : processes_) {
      const bool daemon = each.role == Role::daemon;
      const bool fits = scope == Scope::all || (scope == Scope::daemons && daemon) ||
                        (scope == Scope::leftovers && !daemon) || &each == runs_[at].command ||
                        (scope == Scope::group && !daemon && each.directly_under(at));
      if (each.alive && each.under(at) && fits &&
          !(scope == Scope::daemons && &each == runs_[at].command))
        found.push_back(&each);
    }
    return found;
  }

  // The guard's loop, as in src/guard/serve.cpp and tree.cpp.

  void order(std::size_t at, std::function<void()> given) {
    if (!runs_[at].launcher->alive) return;
    runs_[at].orders.push_back(std::move(given));
    wake(at);
  }

  void wake(std::size_t at) {
    loop_.after(dice_.between(0s, wake_up), [this, at] { advance(at); });
  }

  void stop(std::size_t at, Cause cause) {
    if (runs_[at].reason_at != Time::max()) loop_.count("stops that follow another");
    if (runs_[at].rules.nested && cause == Cause::orphaned) runs_[at].reason_at = -1h;
    expect_stop(at);
    runs_[at].lifecycle.stop(now(), cause);
  }

  void advance(std::size_t at) {
    Run& run = runs_[at];
    if (!run.guarded() || run.ending) return;
    if (std::exchange(run.stop_from_above, false)) stop(at, Cause::enclosing);
    if (!run.command->alive && !run.lifecycle.exited()) {
      run.reason_at = std::min(run.reason_at, loop_.now());
      run.lifecycle.on_exit(now(), 0, 0);
    }
    for (const auto& given : std::exchange(run.orders, {})) given();
    const guard::Step step = run.lifecycle.advance(now(), look(at));
    if (step.ending) return end(at, *step.ending);
    if (const Time time = time_of(step.wake_at);
        std::exchange(run.wake_at, time) != time && time != Time::max()) {
      loop_.at(time, [this, at, time] {
        if (runs_[at].wake_at == time) advance(at);
      });
    }
    if (const Time time = time_of(step.backstop_at); std::exchange(run.backstop_at, time) != time) {
      loop_.at(time, [this, &run, time] {
        if (run.backstop_at == time && !run.ending) kill(*run.guard);
      });
    }
    for (const Action& action : step.actions) take(at, action);
  }

  Remains look(std::size_t at) {
    const guard::Lifecycle& lifecycle = runs_[at].lifecycle;
    if (lifecycle.exited() && select(at, Scope::all).empty()) return Remains::nothing;
    if (!lifecycle.needs_census()) return Remains::unknown;
    if (select(at, Scope::leftovers).empty()) return Remains::daemons;
    return dice_.pick<Remains>({Remains::idle_leftovers, Remains::busy_leftovers});
  }

  void take(std::size_t at, const Action& action) {
    if (action.kind == Action::Kind::start) return;
    for (Process* process : select(at, action.scope)) {
      if (action.kind == Action::Kind::kill) {
        check_kill(at, *process);
        kill(*process);
      } else if (action.kind == Action::Kind::terminate && process->role == Role::guard &&
                 process->run == at + 1) {
        runs_[at + 1].stop_from_above = true;
        wake(at + 1);
      } else if (process->directly_under(at) &&
                 (action.kind == Action::Kind::terminate || action.signal == SIGTERM)) {
        terminate(*process);
      }
    }
  }

  void terminate(Process& process) {
    if (process.killed) return;
    loop_.note(process.name, "gets TERM");
    if (++process.terms > 1) loop_.fail("term: a second one for " + process.name);
    if (process.obeys_after) loop_.after(*process.obeys_after, [this, &process] { exit(process); });
    if (process.role == Role::launcher)
      order(process.run, [&run = runs_[process.run]] { run.lifecycle.forward(SIGTERM, false); });
  }

  void end(std::size_t at, const guard::Ending& ending) {
    Run& run = runs_[at];
    run.ending = ending;
    loop_.note(run.guard->name, "reports the end");
    loop_.count(ending.survivors ? "ends with survivors" : "ends");
    const Scope doomed = !ending.survivors ? Scope::all : Scope::leftovers;
    const bool kept = ending.survivors && run.rules.leftovers == guard::Leftovers::keep;
    if (!kept && !select(at, doomed).empty())
      loop_.fail(fmt::format("overlap: run {} has ended with processes alive", at));
    exit(*run.guard);
    exit(*run.launcher);
  }

  // The checks.

  /// Whether the manual allows it to outlive this run: because `--leftovers` has left it alive, or
  /// because it is a daemon, and the launchers and guards that could find it have all been killed.
  [[nodiscard]] bool excused(const Process& process, std::size_t at) const {
    for (std::size_t above = at; above <= process.run; ++above) {
      const Run& run = runs_[above];
      const bool left_alive = run.ending && run.ending->survivors;
      const bool abandoned = run.guard->killed && process.role == Role::daemon;
      if (left_alive ? above == at || !runs_[at].guarded() : abandoned && above == at) return true;
    }
    return false;
  }

  void expect_gone(std::size_t at, const char* complaint) {
    for (const Process* process : select(at, Scope::all)) {
      if (!excused(*process, at))
        loop_.fail(fmt::format("{} {}: {}", complaint, at, process->name));
    }
  }

  void expect_stop(std::size_t at) {
    Run& run = runs_[at];
    run.reason_at = std::min(run.reason_at, loop_.now());
    if (!run.guarded()) return;
    loop_.after(run.rules.grace + 2 * wake_up + teardown, [this, at] {
      if (runs_[at].guarded()) expect_gone(at, "grace: it outlives the grace of run");
    });
  }

  void check_kill(std::size_t at, const Process& process) {
    const Run& run = runs_[at];
    if (process.killed) return;
    loop_.count("processes killed");
    if (run.reason_at == Time::max() || loop_.now() < run.reason_at + run.rules.grace)
      loop_.fail("grace: an early KILL for " + process.name);
    if (process.directly_under(at) && process.terms == 0 && !run.hurried)
      loop_.fail("term: none before the KILL for " + process.name);
  }

  void expect_report(std::size_t at) {
    if (runs_[at].guarded() && !runs_[at].ending)
      loop_.fail(fmt::format("no progress: guard{} has not reported the end", at));
  }

  Loop loop_;
  Dice& dice_ = loop_.dice;
  std::deque<Process> processes_;
  std::deque<Run> runs_;
};

}  // namespace

Played play_guards(std::uint64_t seed, Tracing tracing) { return Guards(seed, tracing).play(); }

}  // namespace pgsolo::sim
