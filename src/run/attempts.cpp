// What a launcher does between and after its attempts: retries, and the hook.
#include "core/duration.hpp"
#include "core/text.hpp"
#include "run/hook.hpp"
#include "run/launcher.hpp"
#include "wording/wording.hpp"

namespace pgsolo::run {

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

}  // namespace pgsolo::run
