#include <fcntl.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/crew.hpp"
#include "cli/launch.hpp"
#include "os/clock.hpp"
#include "protocol/item_claimant.hpp"
#include "store/queue.hpp"
#include "wording/wording.hpp"

namespace pgsolo::cli {
namespace {

using namespace std::chrono_literals;

/// What the workers have in common.
struct Shift {
  const Context& context;
  pg::Target target;
  protocol::Request request;
  run::Job job;
  bool drain = false;
};

store::QueueCounts count(store::Ledger& ledger, const TaskName& queue) {
  ledger.set_limit(never, false);
  ledger.connect();
  return store::count_items(ledger.session(), queue,
                            ledger.first_contact().value_or(WallTime{}))[queue.str()];
}

std::string progress_line(const store::QueueCounts& left) {
  return fmt::format("{} waiting, {} running, {} failed", left.waiting, left.running, left.failed);
}

void log_item(const run::Finished& finished, std::int64_t allowed, Log& log) {
  const std::string item = fmt::format("item {}{}{}", in_quotes(finished.grant.run.item),
                                       finished.trouble.empty() ? " " : ": ", describe(finished));
  if (finished.result.outcome == Outcome::succeeded) return log.say(Level::detail, item);
  const bool last = finished.result.began && finished.grant.attempt >= allowed;
  log.say(last ? Level::error : Level::notice,
          fmt::format("{}; attempt {} of {}{}", item, finished.grant.attempt, allowed,
                      last ? ", so it stays failed" : ""));
}

int work_alone(Shift shift) {
  Log& log = shift.context.log;
  shift.request.owner.pid = ::getpid();
  run::Launcher launcher(shift.target, shift.request, shift.job, shift.context.inherited, log);
  protocol::ItemClaimant claimant(shift.drain);
  Instant counted_at;
  while (!launcher.quit_signal()) {
    const run::Launched launched = launcher.launch(claimant);
    if (const auto* refusal = std::get_if<protocol::Refusal>(&launched)) {
      if (std::holds_alternative<protocol::refusal::Busy>(*refusal))
        throw Failure(exit_code::busy, wording::describe(*refusal, shift.request));
      break;
    }
    const auto& finished = std::get<run::Finished>(launched);
    // No other item would fare better, and this one has been put back.
    if (!finished.result.began && finished.result.outcome == Outcome::failed)
      throw Failure(finished.exit_code(), finished.trouble);
    log_item(finished, shift.request.attempts.value_or(1), log);
    if (!shift.drain || os::now() - counted_at < 500ms || !log.shows_progress()) continue;
    try {
      log.progress(progress_line(count(launcher.ledger(), shift.request.task)));
    } catch (const Unavailable& error) {
      log.progress(error.what());
    }
    counted_at = os::now();
  }
  log.progress("");
  const bool any_failed = shift.drain && launcher.ledger().first_contact() &&
                          count(launcher.ledger(), shift.request.task).failed > 0;
  return any_failed ? exit_code::check_failed : exit_code::ok;
}

int work_together(const Shift& shift, std::int64_t jobs) {
  Log& log = shift.context.log;
  os::SignalQueue signals({SIGTERM, SIGINT, SIGQUIT, SIGHUP, SIGCHLD});
  Crew crew(log);
  for (std::int64_t started = 0; started < jobs; ++started) {
    crew.start([&shift] { return work_alone(shift); });
    log.mute_setup_warnings();
  }
  int worst = exit_code::ok;
  while (!crew.empty()) {
    os::wait_readable({signals.fd()}, never);
    while (const std::optional<os::Signal> signal = signals.take()) {
      const bool ignored =
          signal->number == SIGCHLD || (signal->number == SIGHUP && !signal->from_terminal);
      if (!ignored) crew.dismiss();
    }
    while (const std::optional<Crew::Departure> left = crew.reap()) {
      worst = std::max(worst, left->code);
      if (left->code > exit_code::check_failed && !crew.dismissed()) crew.dismiss();
    }
  }
  return worst;
}

}  // namespace

int work_command(const Context& context) {
  const std::vector<std::string>& command = context.invocation.command;
  // Items that run side by side, or one after another, can't share one input.
  const os::Fd no_input(os::check(::open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null"));
  Shift shift{
      context, context.target(), request_from(context.options, context.task(), command.front()),
      job_from(context.options, {.arguments = command, .streams = {no_input.get(), -1, -1}}),
      context.options.flag("drain")};
  shift.request.mode = Mode::item;
  shift.request.wait = Duration::max();
  shift.request.waits_for_first_contact = !shift.drain;
  shift.request.attempts = shift.request.attempts.value_or(3);
  shift.job.on_signal = run::OnSignal::drain;
  if (!shift.drain) context.log.show_states();
  const std::int64_t jobs = context.options.integer("jobs", 1, 1000).value_or(1);
  return jobs == 1 ? work_alone(shift) : work_together(shift, jobs);
}

}  // namespace pgsolo::cli
