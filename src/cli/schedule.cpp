#include "cli/schedule.hpp"

#include <unistd.h>

#include <algorithm>

#include "cli/launch.hpp"

namespace pgsolo::cli {
namespace {

Options options_of(const calendar::CronJob& job, const Options& inherited) {
  Options options;
  for (const auto& [name, value] : job.options) {
    if (!contains(option_names("job"), name)) {
      const std::string hint = suggestion(name, option_names("job"));
      throw BadInput(
          fmt::format("{} is not an option of a job{}", in_quotes(name),
                      hint.empty() ? "; they are name, " + join(option_names("job"), ", ") : hint));
    }
    options.add(name, value, name);
  }
  options.fall_back_on(inherited);
  return options;
}

/// A job for another user gets cron's bare environment, which has none of our secrets.
void run_as(const std::string& user, bool only_checking, os::Command& command) {
  const std::optional<os::Account> account = os::find_account(user);
  if (!account)
    throw BadInput(
        fmt::format("bad user field: there is no user {} on this host", in_quotes(user)));
  command.directory = account->home;
  command.variables = {"HOME=" + account->home, "LOGNAME=" + account->name,
                       "USER=" + account->name};
  if (account->uid == ::geteuid()) return;
  if (::geteuid() != 0 && !only_checking)
    throw BadInput(fmt::format("bad user field: only root can run a job as {}", in_quotes(user)));
  command.account = account;
  command.variables.emplace_back("PATH=/usr/local/bin:/usr/bin:/bin");
}

os::Command command_of(const calendar::CronJob& job, bool only_checking) {
  os::Command command{.arguments = {"/bin/sh", "-c", job.command},
                      .directory = os::environment("HOME").value_or("")};
  if (!job.user.empty()) run_as(job.user, only_checking, command);
  command.variables.insert(command.variables.end(), {"SHELL=/bin/sh", "NOTIFY_SOCKET"});
  for (const auto& [name, value] : job.variables) {
    command.variables.push_back(fmt::format("{}={}", name, value));
    if (name == "SHELL" && !value.empty()) command.arguments.front() = value;
    if (name == "HOME") command.directory = value;
  }
  return command;
}

}  // namespace

service::Schedule load_schedule(const Context& context) {
  const Options& given = context.options;
  // A bad flag is reported once, and not against each job.
  request_from(given, TaskName("cron"), "");
  job_from(given, {});
  const std::string& path = context.invocation.operands.at(0);
  calendar::Crontab crontab =
      calendar::parse_crontab(os::read_file(path, calendar::largest_crontab),
                              {given.flag("system"), given.flag("seconds")}, context.zone());
  service::Schedule schedule{.source = path, .pooled = given.flag("pooled")};
  for (calendar::CronJob& job : crontab.jobs) {
    std::size_t line = job.line;
    try {
      os::Command command = command_of(job, given.flag("check"));
      line = job.options_line;
      const Options options = options_of(job, given);
      protocol::Request request =
          request_from(options, TaskName(job.name), command.arguments.front());
      request.attempts = request.attempts.value_or(1);
      run::Job launch = job_from(options, std::move(command));
      launch.on_signal = run::OnSignal::drain;
      const std::optional<Duration> catch_up =
          options.duration("catch-up", std::chrono::seconds{1});
      schedule.entries.push_back(std::make_shared<const service::Entry>(
          service::Entry{std::move(job), std::move(request), std::move(launch), catch_up}));
    } catch (const BadInput& error) {
      crontab.errors.push_back({line, error.what()});
    }
  }
  std::stable_sort(crontab.errors.begin(), crontab.errors.end(),
                   [](const auto& left, const auto& right) { return left.line < right.line; });
  for (const calendar::LineNote& note : crontab.warnings)
    context.log.warn("crontab", fmt::format("{}, line {}: {}", path, note.line, note.message));
  for (const calendar::LineNote& note : crontab.errors)
    context.log.say(Level::error, fmt::format("{}, line {}: {}", path, note.line, note.message));
  schedule.valid = crontab.errors.empty();
  return schedule;
}

}  // namespace pgsolo::cli
