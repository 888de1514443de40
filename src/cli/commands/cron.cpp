#include "cli/commands.hpp"
#include "cli/cron/scheduler.hpp"
#include "cli/table.hpp"
#include "os/clock.hpp"

namespace pgsolo::cli {
namespace {

std::string listing(const cron::Entry& entry) {
  const calendar::CronJob& job = entry.job;
  std::string text = fmt::format("{}  (line {})\n", paint(job.name, Colour::bold), job.line);
  text += fmt::format("  {}\n",
                      shorten(printable(fmt::format("{}  {}{}{}", job.schedule, job.user,
                                                    job.user.empty() ? "" : "  ", job.command)),
                              screen_width() - 2));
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
  const cron::Schedule schedule = cron::load_schedule(context);
  if (check) {
    for (const auto& entry : schedule.entries) print(listing(*entry));
    if (schedule.entries.empty() && schedule.valid) print("The file has no jobs.\n");
  }
  if (!schedule.valid) return exit_code::usage;
  if (!check) cron::run_scheduler(context, schedule);
  return exit_code::ok;
}

}  // namespace pgsolo::cli
