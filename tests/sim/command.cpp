#include "sim/command.hpp"

namespace pgsolo::sim {

using namespace std::chrono_literals;

Command::Command(Loop& loop, Checker& checker, const Machine& machine, Checker::Command facts,
                 Instant deadline, Duration grace, bool stubborn, Hooks hooks)
    : loop_(loop),
      checker_(checker),
      machine_(machine),
      deadline_(grace),
      stubborn_(stubborn),
      hooks_(std::move(hooks)) {
  const Lease& run = facts.run;
  loop.note(facts.who, "command starts{}{}", run.once.empty() && run.item.empty() ? "" : " for ",
            run.once + run.item);
  loop.count("commands");
  facts_ = checker.on_start(std::move(facts));
  deadline_.start(deadline);
  set_alarm();
}

void Command::set_alarm() {
  if (deadline_.term_at() == never || std::exchange(alarm_set_, true)) return;
  loop_.at(machine_.when(deadline_.term_at()), [this] {
    alarm_set_ = false;
    if (!alive_ || !guarded_ || guard_held_) return;
    if (machine_.clock(loop_.now()) >= deadline_.term_at()) stop(Outcome::lost);
    if (kill_at_ == never) set_alarm();
  });
}

void Command::exit(bool succeeded) {
  if (!alive_) return;
  if (!outcome_) outcome_ = succeeded ? Outcome::succeeded : Outcome::failed;
  end();
}

void Command::extend(Instant deadline) {
  if (!guard_held_) deadline_.extend(deadline);
}

void Command::stop(Outcome outcome) {
  if (!alive_ || !guarded_ || guard_held_ || kill_at_ != never) return;
  loop_.note(facts_->who, "command gets TERM");
  outcome_ = outcome;
  kill_at_ = deadline_.kill_at(machine_.clock(loop_.now()));
  deadline_.expire();
  loop_.at(machine_.when(kill_at_), [this] {
    if (!guard_held_) kill();
  });
  if (!hooks_.on_term() && !stubborn_) loop_.after(10ms, [this] { exit(true); });
}

void Command::hold_guard() {
  if (deadline_.backstop_at() == never || std::exchange(guard_held_, true)) return;
  loop_.at(machine_.when(deadline_.backstop_at()), [this] { kill_guard(); });
}

void Command::kill_guard() {
  if (!alive_ || !std::exchange(guarded_, false)) return;
  outcome_ = Outcome::lost;
  kill();
}

void Command::kill() {
  if (!alive_) return;
  loop_.note(facts_->who, "command gets KILL");
  loop_.count("commands killed");
  loop_.after(protocol::kill_time - 1ms, [this] { exit(false); });
}

void Command::vanish() {
  guarded_ = false;
  exit(false);
}

void Command::end() {
  alive_ = false;
  loop_.note(facts_->who, "command has ended: {}", name_of(result().outcome));
  checker_.on_end(facts_, outcome_ == Outcome::succeeded);
  hooks_.on_end();
}

}  // namespace pgsolo::sim
