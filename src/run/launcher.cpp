#include "run/launcher.hpp"

#include <unistd.h>

#include <cstring>
#include <system_error>

#include "core/backoff.hpp"
#include "core/duration.hpp"
#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/process.hpp"
#include "run/hook.hpp"
#include "run/journal.hpp"
#include "wording/wording.hpp"

namespace pgsolo::run {
namespace {

using namespace std::chrono_literals;

/// The forwarded signals that end a wait, or those that don't.
std::vector<int> signals_while_idle(bool quitting, OnSignal policy,
                                    const os::InheritedSignals& inherited) {
  std::vector<int> signals;
  if (!quitting) signals.push_back(SIGCHLD);
  for (const int signal : forwarded_signals) {
    // A HUP that tells a service to reload must not end its standbys.
    const bool hangs_up = signal == SIGHUP && policy != OnSignal::schedule &&
                          (policy == OnSignal::forward || ::isatty(STDERR_FILENO) == 1);
    const bool quits = (signal == SIGTERM || signal == SIGINT || signal == SIGQUIT || hangs_up) &&
                       !inherited.muted(signal);
    if (quits == quitting) signals.push_back(signal);
  }
  return signals;
}

std::string explain(const guard::Ending& ending, const guard::Plan& plan, const std::string& loss,
                    const std::string& stopper) {
  switch (ending.cause) {
    case guard::Cause::timeout:
      return fmt::format("the command was stopped: it ran for longer than --timeout {}",
                         format_duration(plan.timeout.value_or(0s)));
    case guard::Cause::unhealthy:
      return "the command was stopped: --health failed three times in a row";
    case guard::Cause::lease:
      return fmt::format(
          "the lease was lost, and the command stopped: {}; a longer --lease rides out longer "
          "outages",
          loss.empty() ? "it was not renewed in time" : loss);
    case guard::Cause::request:
      return fmt::format("the command was stopped by {}",
                         stopper.empty() ? "a signal to pgsolo" : stopper);
    case guard::Cause::enclosing:
      return "the command was stopped with the run that encloses it";
    case guard::Cause::orphaned:
      return "the guard process died, and the command with it";
    case guard::Cause::none:
      break;
  }
  if (ending.exec_error == 0) return "";
  return fmt::format("can't run {}: {}", in_quotes(plan.command.arguments.front()),
                     std::strerror(ending.exec_error));
}

}  // namespace

std::string describe(const Finished& finished) {
  if (!finished.trouble.empty()) return finished.trouble;
  const std::string after = fmt::format(" after {}", format_age(finished.duration));
  if (finished.result.signal)
    return fmt::format("was ended by signal {}{}", os::signal_name(*finished.result.signal), after);
  return finished.result.outcome == Outcome::succeeded
             ? "succeeded" + after
             : fmt::format("failed with exit {}{}", finished.exit_code(), after);
}

Launcher::Launcher(pg::Target target, const protocol::Request& request, Job job,
                   const os::InheritedSignals& inherited, Reporter& reporter)
    : request_(request),
      job_(std::move(job)),
      inherited_(inherited),
      reporter_(reporter),
      quit_signals_(signals_while_idle(true, job_.on_signal, inherited)),
      idle_signals_(signals_while_idle(false, job_.on_signal, inherited)),
      client_(target, request_, reporter) {
  job_.plan.grace = request.terms.grace;
  if (!job_.health.empty()) health_.emplace(job_.health_every, inherited, reporter);
  if (job_.capture > 0) capture_.emplace(std::move(target), job_.capture);
  if (capture_ && job_.relay == nullptr) job_.relay = &pass_through_.emplace().relay();
  if (job_.relay != nullptr) {
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
      job_.plan.command.streams.at(static_cast<std::size_t>(stream)) = job_.relay->input(stream);
  }
  os::block_signals(os::signal_set({SIGPIPE}));
}

Launcher::~Launcher() {
  guard_.reset();
  if (job_.relay != nullptr) job_.relay->finish();
  if (!pass_through_ || !survivors_) return;
  ledger().disconnect();
  if (const auto cause = protocol::failure_of([this] { pass_through_->detach(); }))
    reporter_.warn("daemon", "what is left running loses its stdout and stderr: " + *cause);
}

Launched Launcher::launch(protocol::Claimant& claimant) {
  Launched launched = outwait_shortage(claimant);
  while (const auto* finished = std::get_if<Finished>(&launched)) {
    const std::optional<Duration> pause = pause_before_retry(*finished);
    std::optional<Launched> next = pause ? retry(claimant, *finished, *pause) : std::nullopt;
    if (!next) {
      if (request_.retry_delay && request_.attempts == 1 &&
          finished->result.outcome != Outcome::succeeded)
        reporter_.say(Level::notice,
                      "no further attempt: --retry-delay needs --attempts 2 or more");
      call_hook(*finished);
      break;
    }
    // Another host has made the last attempt, and has called the hook.
    if (const auto* refusal = std::get_if<protocol::Refusal>(&*next);
        refusal != nullptr && !protocol::is_done(*refusal))
      break;
    launched = std::move(*next);
  }
  return launched;
}

std::optional<Duration> Launcher::pause_before_retry(const Finished& finished) const {
  const protocol::Grant& grant = finished.grant;
  const Outcome outcome = finished.result.outcome;
  if (!grant.retry_after || !finished.result.began || quit_signal_ ||
      outcome == Outcome::succeeded || outcome == Outcome::stopped)
    return std::nullopt;
  const WallTime due_at = grant.run.since + finished.duration + *grant.retry_after;
  return grant.period_end && due_at >= *grant.period_end ? std::nullopt : grant.retry_after;
}

/// Empty if the attempt that has failed stays the last one of any host.
std::optional<Launched> Launcher::retry(protocol::Claimant& claimant, const Finished& failed,
                                        Duration pause) {
  const protocol::Grant& grant = failed.grant;
  reporter_.say(Level::notice,
                fmt::format("attempt {}{}: {}; trying again in {}", grant.attempt,
                            request_.attempts ? fmt::format(" of {}", *request_.attempts) : "",
                            describe(failed), format_duration(pause)));
  ledger().disconnect();
  rest(pause);
  if (quit_signal_) return std::nullopt;

  request_.wait = grant.period_end ? *grant.period_end - (grant.run.since + failed.duration + pause)
                                   : Duration::max();
  request_.waits_out_pause = request_.force = false;
  std::string reason;
  try {
    Launched next = outwait_shortage(claimant);
    const auto* refusal = std::get_if<protocol::Refusal>(&next);
    const auto* used = std::get_if<protocol::refusal::AttemptsUsed>(refusal);
    if (refusal == nullptr || protocol::is_done(*refusal) ||
        (used != nullptr && used->attempts > grant.attempt))
      return next;
    reason = wording::describe(*refusal, request_);
  } catch (const Failure& failure) {
    reason = failure.what();
  }
  reporter_.say(Level::notice, "no further attempt: " + reason);
  return std::nullopt;
}

Launched Launcher::outwait_shortage(protocol::Claimant& claimant) {
  const Instant began = os::now();
  const Duration wait = request_.wait.value_or(0s);
  Backoff pauses(100ms, 5s);
  for (bool told = false;;) {
    try {
      return try_to_launch(claimant);
    } catch (const std::system_error& error) {
      if (!os::is_shortage(error.code().value())) throw;
      const std::string problem = fmt::format(
          "this host is short of processes, threads, descriptors or memory ({})", error.what());
      if (os::now() - began >= wait)
        throw Failure(exit_code::internal, problem + "; nothing was run");
      if (!std::exchange(told, true)) reporter_.say(Level::notice, problem + "; trying again");
    }
    rest(pauses.next(os::random64()));
    if (quit_signal_) return protocol::refusal::Interrupted{};
    if (wait != Duration::max()) request_.wait = std::max<Duration>(0s, wait - (os::now() - began));
  }
}

Launched Launcher::try_to_launch(protocol::Claimant& claimant) {
  if (!guard_ || !guard_->reusable()) {
    ledger().disconnect();
    if (job_.relay != nullptr) {
      job_.relay->finish();
      job_.plan.private_fds = job_.relay->outputs();
    }
    guard_.emplace(job_.plan, inherited_);
    // Processes that an earlier command has left may still be writing.
    if (job_.relay != nullptr) job_.relay->start();
  }
  guard::Guard& guard = *guard_;
  const RunId id = client_.new_run_id();
  guard.prepare(id);

  client_.hooks.on_waiting = [this](const std::string& state) {
    drop_idle_signals();
    if (job_.on_waiting) job_.on_waiting(state);
  };
  protocol::Acquired acquired;
  try {
    acquired = client_.acquire(claimant, id, quit_signals_.fd());
  } catch (...) {
    guard.settled();
    throw;
  }
  write_journal(ledger(), request_, job_.expectation, claimant.once(), acquired);
  // A worker would say the same for each item.
  if (request_.mode == Mode::item) job_.expectation.reset();

  const auto* grant = std::get_if<protocol::Grant>(&acquired);
  Launched launched;
  if (grant == nullptr) {
    take_quit_signal();
    launched = std::get<protocol::Refusal>(acquired);
  } else if (!drains(job_.on_signal) && take_quit_signal()) {
    client_.release(*grant, {.began = false}, os::now(), 2s, -1);
    launched = protocol::refusal::Interrupted{};
  } else {
    launched = run_command(guard, claimant, *grant);
  }
  guard.settled();
  if (auto* finished = std::get_if<Finished>(&launched)) collect_output(*finished);
  return launched;
}

Finished Launcher::run_command(guard::Guard& guard, protocol::Claimant& claimant,
                               const protocol::Grant& grant) {
  drop_idle_signals();
  if (capture_) {
    job_.relay->finish();
    capture_->begin(grant.run);
    job_.relay->start([this](std::string_view bytes) { capture_->append(bytes); });
  }
  Finished finished{.ending = {.cause = guard::Cause::orphaned, .exec_error = ECANCELED},
                    .trouble = "the guard process died before the command could start"};
  try {
    const Instant until = std::min(grant.deadline, os::now() + request_.terms.lease);
    if (const std::optional<pid_t> command = guard.await_ready(until))
      finished = supervise_command(guard, grant, *command);
    if (os::is_shortage(finished.ending.exec_error))
      throw std::system_error(finished.ending.exec_error, std::generic_category(), "exec");
  } catch (const std::system_error&) {
    // `supervise` throws this only before the command starts.
    if (!client_.release(grant, {.began = false}, os::now(), 2s, -1))
      claimant.record_later({grant.run, {.began = false}});
    guard.settled();
    throw;
  }
  const Instant ended_at = os::now();
  finished.grant = grant;
  finished.result = guard::result_of(finished.ending);
  finished.duration = ended_at - grant.granted_at;

  // A lost run needn't be recorded by us, and a launcher that was told to end shouldn't linger.
  const bool hurried = finished.result.outcome == Outcome::lost ||
                       (quit_signal_ && finished.result.outcome != Outcome::succeeded);
  const Duration timeout = hurried ? 2s : std::max<Duration>(request_.terms.bound(), 30s);
  if (!client_.release(grant, finished.result, ended_at, timeout, quit_signals_.fd()))
    claimant.record_later({grant.run, finished.result, finished.duration});
  if (finished.ending.cause == guard::Cause::unhealthy)
    note_stop(ledger(), request_, finished.trouble);
  take_quit_signal();
  return finished;
}

Finished Launcher::supervise_command(guard::Guard& guard, const protocol::Grant& grant,
                                     pid_t command) {
  // The thread that renews writes these, and they are read once it has ended.
  std::string loss;
  std::string stopper;
  client_.hooks.on_renewed = [&guard](Instant deadline) { guard.extend(deadline); };
  client_.hooks.on_lost = [&](const std::string& reason) {
    loss = reason;
    if (job_.plan.stop_when_lost) return guard.stop(guard::Cause::lease);
    reporter_.warn("on-lost",
                   fmt::format("the lease was lost: {}; the command runs on because of --on-lost "
                               "continue, and another host may now run the task too",
                               reason));
  };
  client_.hooks.on_stop_request = [&](const std::string& who) {
    stopper = "pgsolo stop, from " + who;
    guard.stop(guard::Cause::request);
  };
  const auto on_started = [&] {
    client_.start_renewing(grant, !job_.plan.stop_when_lost);
    if (health_)
      health_->start(beside(job_.plan.command, job_.health, variables_for(grant)),
                     [&guard] { guard.stop(guard::Cause::unhealthy); });
    if (job_.on_started) job_.on_started(grant);
  };
  const guard::Start start{grant.deadline, grant.run.token, variables_for(grant), grant.run.joined};
  const auto stop_threads = [this] {
    client_.stop_renewing();
    if (health_) health_->finish();
  };
  Supervised supervised;
  try {
    supervised =
        supervise(guard, command, start, job_.on_signal, inherited_, reporter_, on_started);
  } catch (...) {
    stop_threads();
    throw;
  }
  stop_threads();

  if (supervised.quit_signal) quit_signal_ = supervised.quit_signal;
  keyboard_interrupt_ = supervised.keyboard_interrupt;
  if (!supervised.daemons.empty()) {
    reporter_.warn("daemon",
                   fmt::format("left running without the lock: {}; use --leftovers wait to hold "
                               "the lock for a daemon, or --leftovers keep if this is meant",
                               supervised.daemons));
  }
  return {.ending = supervised.ending,
          .trouble = explain(supervised.ending, job_.plan, loss, stopper)};
}

std::vector<std::string> Launcher::variables_for(const protocol::Grant& grant) const {
  const Lease& run = grant.run;
  std::vector<std::string> runs = request_.enclosing;
  runs.push_back(run.id.text);
  std::vector<std::string> variables{"PGSOLO_TASK=" + run.task,
                                     fmt::format("PGSOLO_TOKEN={}", value_of(grant.token)),
                                     "PGSOLO_RUNS=" + join(runs, ",")};
  // Another task's key must not show through, but that of a joined run does.
  if (!run.joined) variables.insert(variables.end(), {"PGSOLO_ONCE", "PGSOLO_ATTEMPT"});
  if (!run.once.empty()) variables.push_back("PGSOLO_ONCE=" + run.once);
  if (!run.item.empty()) variables.push_back("PGSOLO_ITEM=" + run.item);
  if (grant.attempt > 0) variables.push_back(fmt::format("PGSOLO_ATTEMPT={}", grant.attempt));
  return variables;
}

void Launcher::collect_output(Finished& finished) {
  survivors_ = survivors_ || finished.ending.survivors;
  // Starting again passes on what the command has written, and ends the tap.
  if (job_.relay != nullptr) job_.relay->start();
  if (capture_ && finished.result.shown()) finished.output = capture_->end(ledger());
  if (!pass_through_) return;
  const bool stopped = finished.ending.cause != guard::Cause::none;
  pass_through_->await_readers([&] { return stopped || quit_signal_ || take_quit_signal(); },
                               reporter_);
}

void Launcher::call_hook(const Finished& finished) {
  const bool succeeded = finished.result.outcome == Outcome::succeeded;
  const bool is_item = request_.mode == Mode::item;
  const std::string& script = succeeded ? job_.on_success : job_.on_failure;
  if (script.empty() || !finished.result.shown()) return;
  if (is_item && !succeeded && finished.result.began && finished.grant.attempt < request_.attempts)
    return;
  // A worker is about to need its connection again.
  if (!is_item) ledger().disconnect();

  os::Command command = beside(job_.plan.command, script, variables_for(finished.grant));
  const auto give_up = [this] {
    const bool again = quit_signal_.has_value();
    return take_quit_signal() && (again || !drains(job_.on_signal));
  };
  run_hook(std::move(command), finished.result, finished.output, give_up, inherited_, reporter_);
}

void Launcher::rest(Duration duration) {
  const Instant until = os::now() + duration;
  while (!take_quit_signal() &&
         os::wait_readable({quit_signals_.fd(), idle_signals_.fd()}, until) >= 0)
    drop_idle_signals();
}

bool Launcher::take_quit_signal() {
  const std::optional<os::Signal> signal = quit_signals_.take();
  if (!signal) return false;
  quit_signal_ = signal;
  keyboard_interrupt_ = signal->number == SIGINT && signal->from_terminal;
  return true;
}

void Launcher::drop_idle_signals() {
  while (idle_signals_.take()) {
  }
  while (os::next_child_event()) {
  }
}

}  // namespace pgsolo::run
