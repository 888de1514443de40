#include "cli/context.hpp"

namespace pgsolo::cli {

TaskName Context::task() const {
  const std::string& name = invocation.operands.at(0);
  if (invocation.spec->operands.starts_with("QUEUE")) check_name(name, "the queue's name");
  return TaskName(name);
}

std::optional<TaskName> Context::optional_task() const {
  return invocation.operands.empty() ? std::nullopt : std::optional(task());
}

pg::Target Context::target() const {
  const auto parse = [](const std::string& text) {
    // Most likely a variable is unset, and libpq's default would be some other database.
    if (trim(text).empty())
      throw BadInput("the database is empty; give a URL, or leave the option out");
    return pg::Target(text);
  };
  return options.read("database", parse).value_or(pg::Target(""));
}

calendar::Zone Context::zone() const {
  const std::optional<calendar::Zone> named = options.read("tz", calendar::Zone::named);
  return named ? *named : calendar::Zone::local();
}

pg::Session Context::connect(pg::Access access) const {
  pg::Session session(target(),
                      {.access = access,
                       .label = fmt::format("({})", invocation.spec->name),
                       .timeout = std::chrono::minutes{1}},
                      log);
  session.connect();
  return session;
}

std::string note_from(const Options& options) {
  const auto parse = [](const std::string& text) {
    constexpr std::size_t longest = 2000;
    if (text.size() > longest)
      throw BadInput(
          fmt::format("the note is {} bytes long, and the limit is {}", text.size(), longest));
    for (std::string_view rest = text; !rest.empty();
         rest.remove_prefix(first_character(rest).size)) {
      if (!first_character(rest).valid) return printable(text);
    }
    return text;
  };
  return options.read("note", parse).value_or("");
}

std::string no_such_task(const TaskName& task, const std::vector<std::string>& known) {
  const std::string hint = suggestion(task.str(), known);
  return fmt::format("there is no task {} in this database{}", in_quotes(task.str()),
                     hint.empty() ? "; pgsolo status lists them" : hint);
}

void configure_log(const Options& options, report::Log& log) {
  report::LogSettings settings{.json = options.choice("log-format") == "json",
                               .verbose = options.flag("verbose"),
                               .quiet = options.flag("quiet")};
  log.configure({.json = settings.json});
  if (settings.verbose && settings.quiet)
    throw BadInput("-v and -q contradict each other; keep one");
  const std::vector<std::string> known(warning_ids.begin(), warning_ids.end());
  options.read_all("mute", [&](const std::string& ids) {
    for (const std::string& id : split(replace_all(ids, ",", " "), ' ')) {
      if (!id.empty() && !contains(known, id))
        throw BadInput(fmt::format("{} is not one of {}", in_quotes(id), join(known, ", ")));
      settings.muted.push_back(id);
    }
    return ids;
  });
  log.configure(std::move(settings));
}

}  // namespace pgsolo::cli
