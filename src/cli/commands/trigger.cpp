#include "cli/commands.hpp"
#include "cli/launch.hpp"
#include "cli/operator.hpp"
#include "core/backoff.hpp"
#include "core/duration.hpp"
#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/host.hpp"
#include "store/triggers.hpp"
#include "wording/outage_notice.hpp"
#include "wording/wording.hpp"

namespace pgsolo::cli {
namespace {

using namespace std::chrono_literals;

/// The exit code, once there is one.
std::optional<int> conclude(const store::TriggerFate& fate, const std::string& subject,
                            report::Log& log) {
  if (fate.lease_ends_at) {
    if (fate.now < *fate.lease_ends_at + 5s) return std::nullopt;
    throw Failure(exit_code::stopped,
                  subject + " is lost: its host has stopped renewing the lease");
  }
  if (fate.result) {
    const Outcome outcome = fate.result->outcome;
    const bool failed = outcome != Outcome::succeeded && outcome != Outcome::stopped;
    if (failed && fate.retry_at && fate.now < *fate.retry_at + 1min) return std::nullopt;
    const int code = exit_code_for(*fate.result);
    log.say(
        code == 0 ? Level::state : Level::error,
        fmt::format("{} has ended on {}: {}, exit {}", subject, fate.host, name_of(outcome), code));
    return code;
  }
  if (fate.refusal.empty()) return std::nullopt;
  log.say(fate.refusal_code == 0 ? Level::state : Level::error, fate.refusal);
  return fate.refusal_code;
}

int await_run(pg::Session& session, const TaskName& job, store::TriggerId id, Duration wait,
              report::Log& log) {
  const std::string subject = "job " + in_quotes(job.str());
  const Instant began = os::now();
  Instant idle_since = began;
  Instant answered_at = began;
  wording::OutageNotice outage(log);
  for (Backoff polls(20ms, 500ms); os::now() - began < wait;
       session.wait(os::now() + polls.next(os::random64()))) {
    try {
      if (session.connect()) idle_since = os::now();
      const store::TriggerFate fate = store::read_trigger_fate(session, job, id);
      answered_at = os::now();
      outage.on_contact();
      if (const std::optional<int> code = conclude(fate, subject, log)) return *code;
      if (fate.awaited || fate.lease_ends_at || fate.result) {
        idle_since = os::now();
      } else if (os::now() - idle_since > 1min || store::hosts_of_job(session, job).empty()) {
        const std::string reason =
            fmt::format("no scheduler has started {}; see pgsolo hosts, and their logs", subject);
        store::refuse_trigger(session, job, id, reason, exit_code::busy);
        throw Failure(exit_code::busy, reason);
      }
      log.progress(fmt::format("waited {}; {} {}", format_age(os::now() - began), subject,
                               fate.lease_ends_at ? "is running" : "waits to start"));
    } catch (const Failure& error) {
      if (!may_pass(error)) throw;
      outage.on_failure(os::now() - answered_at, error.what());
      log.progress(fmt::format("waiting for the database: {}", error.what()));
    }
  }
  throw Failure(exit_code::busy, fmt::format("gave up after {}; {} runs all the same",
                                             format_duration(wait), subject));
}

}  // namespace

int trigger_command(const Context& context) {
  const TaskName job = context.task();
  const std::optional<Duration> wait = wait_from(context.options);
  pg::Session session = context.connect(pg::Access::write);
  require_task(session, job);
  store::require(session, store::SchemaLevel::v0_2);
  if (const std::optional<protocol::Pause> pause =
          store::Pauses(session, job).over(health::Pausable::of(job)).pause) {
    throw Failure(exit_code::busy, fmt::format("job {} is paused {}; pgsolo resume{} ends that",
                                               in_quotes(job.str()),
                                               wording::describe(*pause, session.server().time),
                                               pause->freeze ? " --all" : ""));
  }
  if (store::hosts_of_job(session, job).empty()) {
    throw Failure(exit_code::busy,
                  fmt::format("no live scheduler has the job {}; only a job of pgsolo cron can be "
                              "triggered, and pgsolo hosts lists those",
                              in_quotes(job.str())));
  }
  const store::TriggerId id = store::ask_trigger(session, job);
  record_act(session, job.str(), "triggered", "key " + store::key_of(id));
  context.log.say(Level::state, fmt::format("job {} is triggered", in_quotes(job.str())));
  return wait ? await_run(session, job, id, *wait, context.log) : exit_code::ok;
}

}  // namespace pgsolo::cli
