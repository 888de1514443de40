#include "cli/commands.hpp"
#include "core/duration.hpp"
#include "report/json.hpp"
#include "report/table.hpp"
#include "report/text.hpp"
#include "store/promotions.hpp"

namespace pgsolo::cli {
namespace {

int check_age(const store::Status& status, const TaskName& task, Duration max_age,
              report::Log& log) {
  const std::optional<WallTime> success =
      status.tasks.empty() ? std::nullopt : status.tasks.front().last_success_at;
  if (success && status.now - *success <= max_age) return exit_code::ok;
  log.say(Level::error,
          fmt::format("task {}{}, and --max-age is {}", in_quotes(task.str()),
                      success ? fmt::format(" last succeeded {}", report::ago(*success, status.now))
                              : " has never succeeded",
                      format_duration(max_age)));
  return exit_code::check_failed;
}

}  // namespace

int status_command(const Context& context) {
  const std::optional<TaskName> task = context.optional_task();
  const std::optional<Duration> max_age = context.options.duration("max-age");
  if (max_age && !task)
    throw BadInput("--max-age checks one task, so name it: pgsolo status TASK --max-age DUR");
  const bool json = context.options.flag("json");

  pg::Session session = context.connect(pg::Access::read);
  store::Status status = store::read_status(session, task);
  if (!context.options.flag("lossless-failover")) {
    const store::PromotionWaits waits =
        store::read_promotion_waits(session, retention_from(context.options));
    for (store::TaskStatus& each : status.tasks) {
      if (const auto left = waits.left.find(each.name); left != waits.left.end())
        each.promotion_wait = left->second;
    }
  }
  if (json) {
    report::print(report::status_json(status));
  } else if (!status.tasks.empty()) {
    report::print(report::status_table(status, task.has_value()));
  } else {
    report::print(
        report::wrap("",
                     task ? no_such_task(*task, store::task_names(session))
                          : "No task has run in this database yet. Try: pgsolo run hello -- date",
                     report::screen_width()));
  }
  return max_age && task ? check_age(status, *task, *max_age, context.log) : exit_code::ok;
}

}  // namespace pgsolo::cli
