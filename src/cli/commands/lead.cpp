#include "service/lead.hpp"

#include "cli/commands.hpp"
#include "cli/launch.hpp"

namespace pgsolo::cli {

int lead_command(const Context& context) {
  const std::vector<std::string>& command = context.invocation.command;
  protocol::Request request = request_from(context.options, context.task(), command.front(),
                                           {.lease = std::chrono::seconds{20}});
  run::Job job = job_from(context.options, {.arguments = command});
  job.expectation = expectation_from(context.options, {.kind = Expectation::Kind::always},
                                     [&context] { return context.zone(); });
  return service::lead(context.setting(), std::move(request), std::move(job),
                       context.options.flag("restart"));
}

}  // namespace pgsolo::cli
