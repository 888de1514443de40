#include "scheduler/firing.hpp"

#include <unistd.h>

#include "calendar/period.hpp"
#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/host.hpp"
#include "os/outlet.hpp"
#include "os/process.hpp"
#include "protocol/task_claimant.hpp"
#include "scheduler/output.hpp"
#include "service/mail.hpp"
#include "store/schema.hpp"
#include "wording/wording.hpp"

namespace pgsolo::scheduler {
namespace {

using namespace std::chrono_literals;

protocol::Request request_for(const Firing& firing, bool brief) {
  const Entry& entry = *firing.entry;
  const calendar::Span period{firing.time, entry.job.expression.next(firing.time, entry.job.zone)};
  protocol::Request request = entry.request;
  request.owner.pid = ::getpid();
  request.outwaits_standby = request.retries_outwait_outages = true;
  request.once = [period](WallTime /*now*/) {
    return protocol::OnceKey::period(period.start, period.end);
  };
  if (firing.triggered()) {
    // It has a key of its own, so it uses up no firing, and its retries end at the next.
    request.once = [key = protocol::OnceKey{store::key_of(firing.trigger), period.end}](
                       WallTime /*now*/) { return key; };
    request.wait = Duration::max();
    request.waits_out_pause = false;
  } else if (entry.catch_up) {
    // Only the latest firing is caught up, so the wait ends when the next one is due.
    const Duration left =
        std::min<WallTime>(firing.time + *entry.catch_up, period.end) - os::wall_now();
    request.waits_out_pause = request.wait.has_value();
    request.wait = std::max(request.wait.value_or(0s), left);
  }
  // Another application sees only the advisory lock.
  if (brief && !request.lock_key && !request.lock_hashtext)
    request.attachment = protocol::Attachment::brief;
  return request;
}

void log_refusal(report::Log& log, const Skips& skips, const Firing& firing,
                 const protocol::Refusal& refusal, const protocol::Request& request) {
  const std::string message = wording::describe(refusal, request);
  const auto* busy = std::get_if<protocol::refusal::Busy>(&refusal);
  if (busy != nullptr && !busy->blocked.duplicate) return skips.add(firing, message);
  if (std::holds_alternative<protocol::refusal::Dismissed>(refusal))
    return skips.add(firing, message);
  if (std::holds_alternative<protocol::refusal::Interrupted>(refusal))
    return skips.add(firing, "the scheduler is stopping");
  log.say(Level::detail,
          fmt::format("the firing of {} needs no run here: {}", format_utc(firing.time), message));
}

/// The mail for a job's output, as Debian's cron heads it. Empty if none is to be sent.
std::optional<service::Mail> mail_for(const calendar::CronJob& job) {
  std::map<std::string, std::string> variables = job.variables();
  service::Mail mail{.from = variables["MAILFROM"]};
  // Reading the crontab has warned of a bad address, and of a missing sendmail.
  protocol::failure_of([&] { mail.to = mail_addresses(variables["MAILTO"]); });
  if (mail.to.empty() || !service::find_sendmail()) return std::nullopt;
  mail.subject = fmt::format("Cron <{}@{}> {}", job.user.empty() ? os::user_name() : job.user,
                             os::host_name(), job.command);
  return mail;
}

void mail_output(service::Mail mail, std::string output, const service::Setting& setting) {
  if (output.empty()) return;
  mail.body = std::move(output);
  const std::string problem = service::send_mail(mail, setting.inherited);
  if (!problem.empty()) setting.log.say(Level::error, "the output was not mailed: " + problem);
}

/// Closes a trigger that no other host would run either, and so tells whoever waits for it.
void close_trigger(store::Ledger& ledger, const Firing& firing, const protocol::Refusal& refusal,
                   const protocol::Request& request) {
  using namespace protocol::refusal;
  const bool needless = std::holds_alternative<QuerySaysDone>(refusal);
  if (!firing.triggered() || !(needless || std::holds_alternative<Busy>(refusal) ||
                               std::holds_alternative<Dismissed>(refusal)))
    return;
  ledger.set_limit(os::now() + 5s, false);
  // If this fails, the trigger lapses.
  protocol::failure_of([&] {
    ledger.connect();
    store::refuse_trigger(ledger.session(), request.task, firing.trigger,
                          wording::describe(refusal, request),
                          needless ? exit_code::ok : exit_code::busy);
  });
}

}  // namespace

int fire(const service::Setting& setting, const Firing& firing, bool brief, const Skips& skips,
         const std::function<void(Phase)>& on_phase) {
  const Entry& entry = *firing.entry;
  report::Log& log = setting.log;
  log.set_task(entry.job.name);
  JobStreams streams(entry.job.name, entry.job.input, log.json());
  const std::optional<service::Mail> mail = mail_for(entry.job);
  if (mail) streams.keep(std::int64_t{1} << 20U);
  const protocol::Request request = request_for(firing, brief);
  run::Job job = entry.launch;
  for (const auto& [name, value] : entry.job.variables())
    job.plan.command.variables.push_back(fmt::format("{}={}", name, value));
  if (job.plan.command.account) streams.give_to(*job.plan.command.account);
  job.plan.command.streams[0] = streams.input();
  job.relay = &streams.relay();
  job.on_waiting = [&on_phase, told = false](const std::string& /*state*/) mutable {
    if (!std::exchange(told, true)) on_phase(Phase::waiting);
  };
  bool started = false;
  job.on_started = [&](const protocol::Grant& grant) {
    started = true;
    on_phase(Phase::running);
    log.say(Level::state, fmt::format("started for {}", grant.run.once));
  };
  bool stopping = false;
  bool survivors = false;
  try {
    run::Launcher launcher(setting.target, request, std::move(job), setting.inherited, log);
    protocol::TaskClaimant claimant;
    const run::Launched launched = launcher.launch(claimant);
    stopping = launcher.quit_signal().has_value();
    if (const auto* refusal = std::get_if<protocol::Refusal>(&launched))
      close_trigger(launcher.ledger(), firing, *refusal, request);
    launcher.ledger().disconnect();
    streams.relay().finish();
    // So that the output comes before the message about the end.
    os::Outlet::drain_all(1s);
    if (const auto* finished = std::get_if<run::Finished>(&launched)) {
      survivors = finished->ending.survivors;
      log.say(finished->result.outcome == Outcome::succeeded ? Level::state : Level::error,
              describe(*finished));
    } else {
      log_refusal(log, skips, firing, std::get<protocol::Refusal>(launched), request);
    }
  } catch (const store::SchemaTooNew& failure) {
    skips.add(firing, failure.what());
    on_phase(Phase::shut_out);
  } catch (const Failure& failure) {
    if (started) throw;
    skips.add(firing, failure.what());
  }
  on_phase(Phase::done);
  if (mail) mail_output(*mail, streams.kept(), setting);
  if (!streams.linger(stopping)) on_phase(Phase::dropped_output);
  if (survivors) {
    // They would die of SIGPIPE without us, also once the scheduler has gone.
    os::outlive_parent();
    on_phase(Phase::detached);
    streams.relay().follow_survivors();
  }
  return exit_code::ok;
}

}  // namespace pgsolo::scheduler
