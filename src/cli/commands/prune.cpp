#include "cli/commands.hpp"
#include "pg/reports.hpp"
#include "pg/retention.hpp"

namespace pgsolo::cli {

int prune_command(const Context& context) {
  const std::optional<Duration> age = context.options.duration("older-than");
  if (!age) throw BadInput("say what to drop, as in: pgsolo prune --older-than 30d");
  pg::Session session = context.connect(pg::Access::write);
  pg::Pruned total;
  for (const std::string& name : pg::task_names(session)) {
    for (pg::Pruned batch{.more = true}; batch.more;) {
      batch = pg::prune_batch(session, {LockKey::of(TaskName(name)).str(), name},
                              session.server().time - *age);
      total = {total.runs + batch.runs, total.periods + batch.periods,
               total.failed_items + batch.failed_items};
      context.log.progress(fmt::format("dropped {}", counted(total.runs, "run")));
    }
  }
  context.log.say(
      Level::state,
      fmt::format("dropped {} and {}, and folded {}", counted(total.runs, "run"),
                  counted(total.failed_items, "failed item"), counted(total.periods, "period")));
  return exit_code::ok;
}

}  // namespace pgsolo::cli
