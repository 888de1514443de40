#include "workers/lead.hpp"

#include "core/backoff.hpp"
#include "core/duration.hpp"
#include "core/text.hpp"
#include "protocol/task_claimant.hpp"
#include "wording/wording.hpp"

namespace pgsolo::workers {

using namespace std::chrono_literals;

int lead(const service::Setting& setting, protocol::Request request, run::Job job, bool restart) {
  report::Log& log = setting.log;
  log.show_states();

  std::string status;
  const auto announce = [&status](const std::string& line) {
    if (std::exchange(status, line) != line)
      os::notify_service_manager(fmt::format("READY=1\nSTATUS={}", printable(line)));
  };
  request.wait = Duration::max();
  job.plan.command.variables.emplace_back("NOTIFY_SOCKET");
  job.on_signal = run::OnSignal::resign;
  job.on_waiting = [&announce](const std::string& state) { announce("standby: " + state); };
  job.on_started = [&](const protocol::Grant& grant) {
    const std::string line = fmt::format("leading task {} with token {}", in_quotes(grant.run.task),
                                         value_of(grant.token));
    log.say(Level::state, line);
    announce(line);
  };

  run::Launcher launcher(setting.target, request, std::move(job), setting.inherited, log);
  protocol::TaskClaimant claimant;
  Backoff restarts(500ms, 60s);
  announce("standby: starting");
  while (!launcher.quit_signal()) {
    const run::Launched launched = launcher.launch(claimant);
    const auto* finished = std::get_if<run::Finished>(&launched);
    if (finished == nullptr) {
      if (launcher.quit_signal()) break;
      throw Failure(exit_code::busy,
                    wording::describe(std::get<protocol::Refusal>(launched), request));
    }
    const bool lost = finished->result.outcome == Outcome::lost;
    const std::string how =
        finished->trouble.empty() ? "the command " + describe(*finished) : finished->trouble;
    if (launcher.quit_signal() || (!restart && !lost)) {
      log.say(finished->trouble.empty() ? Level::state : Level::error, how);
      return finished->exit_code();
    }
    if (finished->duration >= 30s || (lost && finished->result.began)) restarts.reset();
    const Duration pause = restarts.next(os::random64());
    log.say(Level::notice, fmt::format("{}; standing by again in {}", how, format_age(pause)));
    announce("standby: " + how);
    launcher.rest(pause);
  }
  return exit_code::ok;
}

}  // namespace pgsolo::workers
