#include "cli/commands.hpp"
#include "cli/schedule.hpp"
#include "os/clock.hpp"
#include "report/json.hpp"
#include "report/table.hpp"
#include "scheduler/scheduler.hpp"

namespace pgsolo::cli {
namespace {

std::string listing(const scheduler::Entry& entry, const std::string& source) {
  const calendar::CronJob& job = entry.job;
  std::string text = fmt::format("{}  ({}line {})\n", report::paint(job.name, report::Colour::bold),
                                 job.file == source ? "" : printable(job.file) + ", ", job.line);
  text += fmt::format(
      "  {}\n", report::shorten(printable(fmt::format("{}  {}{}{}", job.schedule, job.user,
                                                      job.user.empty() ? "" : "  ", job.command)),
                                report::screen_width() - 2));
  calendar::Seconds time = std::chrono::floor<std::chrono::seconds>(os::wall_now());
  for (const char* label : {"  next  ", "  then  ", "        "}) {
    time = job.expression.next(time, job.zone);
    text += fmt::format("{}{}\n", label, job.zone.format(time));
  }
  return text;
}

}  // namespace

int cron_command(const Context& context) {
  const bool check = context.options.flag("check");
  const bool json = context.options.flag("json");
  if (json && !check)
    throw BadInput("--json lists the jobs, so it needs --check; for the log, see --log-format");
  // Before the file is read: a reload may be asked for at once, and log rotation sends USR1.
  if (!check) os::block_signals(os::signal_set({SIGHUP, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE}));
  const scheduler::Schedule schedule = load_schedule(context);
  if (json) {
    std::vector<const calendar::CronJob*> jobs;
    for (const auto& entry : schedule.entries) jobs.push_back(&entry->job);
    report::print(report::jobs_json(jobs, os::wall_now()));
  } else if (check) {
    for (const auto& entry : schedule.entries) report::print(listing(*entry, schedule.source));
    if (schedule.entries.empty() && schedule.valid) report::print("The file has no jobs.\n");
  }
  if (!schedule.valid) return exit_code::usage;
  if (check) return exit_code::ok;
  return scheduler::run_scheduler(context.setting(), schedule,
                                  [&context] { return load_schedule(context); });
}

}  // namespace pgsolo::cli
