#include "report/advice.hpp"

#include "core/text.hpp"

namespace pgsolo::report {
namespace {

/// An operand that starts with a dash would be taken for an option.
std::string command_line(std::string_view command, const std::vector<std::string>& operands,
                         const std::string& options = "") {
  std::vector<std::string> words;
  bool dashed = false;
  for (const std::string& operand : operands) {
    words.push_back(shell_word(operand));
    dashed = dashed || operand.starts_with('-');
  }
  words.insert(dashed ? words.begin() : words.end(), {options, dashed ? "--" : ""});
  return fmt::format("pgsolo {} {}", command, join_non_empty(words, " "));
}

}  // namespace

std::vector<Advice> advise(const health::Task& task) {
  std::vector<Advice> advice;
  const auto add = [&](const char* purpose, std::string_view command, const char* options = "") {
    advice.push_back({purpose, command_line(command, {task.name}, options)});
  };
  if (task.pause && !task.pause->freeze) add("Let it run again", "resume");
  if (task.health == health::Health::silent)
    advice.push_back({"Check the set-up", "pgsolo doctor"});
  if (task.health == health::Health::missed && task.queue) {
    add("See which worker served it last", "history");
  } else if (task.health == health::Health::missed) {
    add("See why it did not start", "events");
  }
  if (task.health == health::Health::failing)
    advice.push_back({"See what it printed", command_line("logs", {task.name}, "--failed"), true});
  if (!task.failed_items.empty()) {
    advice.push_back({"Try an item again",
                      command_line("enqueue", {task.name, task.failed_items.front().item})});
  }
  if (!task.holders.empty()) {
    add("End the running command", "stop");
  } else if (is_trouble(task.health) && !task.place.empty()) {
    add("Run it now", "trigger", "--wait");
  } else if (task.health == health::Health::missed) {
    add("Drop it, if it is no longer wanted", "remove");
  }
  if (task.miss || task.failure || !task.failed_items.empty()) add("Accept it as it is", "ack");
  return advice;
}

std::string resume_line(const health::Pausable& subject) {
  if (!subject.name.empty()) return command_line("resume", {subject.name});
  const std::string label = subject.label();
  return "pgsolo resume --all --namespace " +
         shell_word(label == "*" ? "/" : label.substr(0, label.size() - 2));
}

std::string logs_line(const store::HistoryEntry& run) {
  return command_line("logs", {run.task}, fmt::format("--token {}", value_of(run.token)));
}

}  // namespace pgsolo::report
