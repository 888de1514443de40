#include "cli/operator.hpp"

#include "cli/context.hpp"
#include "core/failure.hpp"
#include "core/text.hpp"
#include "os/host.hpp"
#include "store/events.hpp"

namespace pgsolo::cli {

std::string who_am_i() { return printable(fmt::format("{}@{}", os::user_name(), os::host_name())); }

void require_task(pg::Session& session, const TaskName& task, std::string_view otherwise) {
  const std::vector<std::string> known = store::task_names(session);
  if (!contains(known, task.str()))
    throw BadInput(fmt::format("{}{}", no_such_task(task, known), otherwise));
}

void record_act(pg::Session& session, const std::string& task, const std::string& kind,
                const std::string& detail) {
  store::record_event(session, {task, kind, who_am_i(), detail});
}

}  // namespace pgsolo::cli
