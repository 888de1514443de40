#include "cli/commands.hpp"
#include "cli/operator.hpp"
#include "core/text.hpp"
#include "os/clock.hpp"
#include "protocol/task_claimant.hpp"
#include "run/lease_client.hpp"
#include "store/control.hpp"
#include "wording/wording.hpp"

namespace pgsolo::cli {
namespace {

using namespace std::chrono_literals;

void refuse_if_wanted(pg::Session& session, const TaskName& task) {
  const std::string subject = "task " + in_quotes(task.str());
  if (const std::vector<std::string> hosts = store::hosts_of_job(session, task); !hosts.empty())
    throw Failure(
        exit_code::busy,
        fmt::format("{} is still in the crontab on {}; take it out, and reload that first", subject,
                    join(hosts, ", ")));
  for (const store::TaskStatus& status : store::read_status(session, task, "").tasks) {
    if (!status.waiters.empty())
      throw Failure(exit_code::busy,
                    fmt::format("{} is waited for by {}; pgsolo stop --waiting ends that", subject,
                                wording::describe(status.waiters.front().owner)));
  }
}

void refuse_if_valuable(pg::Session& session, const TaskName& task) {
  const auto [keys, items] = store::count_valuables(session, task);
  if (keys == 0 && items == 0) return;
  throw Failure(
      exit_code::busy,
      fmt::format("task {} has {}; to drop that too, add --force", in_quotes(task.str()),
                  keys > 0 ? counted(keys, "--once key") + ", whose work could then run again"
                           : counted(items, "item") + " still to do"));
}

}  // namespace

int remove_command(const Context& context) {
  const TaskName task = context.task();
  const bool forced = context.options.flag("force");
  pg::Session session = context.connect(pg::Access::write, 10min);
  require_task(session, task);
  store::upgrade_if_outdated(session);
  store::require(session, store::SchemaLevel::v0_2);
  refuse_if_wanted(session, task);

  // It takes the task as a run would. That keeps runs out, and takes over from a holder that is
  // dead.
  const protocol::Request request{.task = task,
                                  .force = true,
                                  .terms = {10s, 0s},
                                  .attachment = protocol::Attachment::pooled,
                                  .lossless_failover = context.options.flag("lossless-failover"),
                                  .owner = run::this_process("pgsolo", "pgsolo remove")};
  run::LeaseClient client(context.target(), request, context.log);
  protocol::TaskClaimant claimant;
  const protocol::Acquired acquired = client.acquire(claimant, client.new_run_id(), -1);
  if (const auto* refusal = std::get_if<protocol::Refusal>(&acquired))
    throw Failure(exit_code::busy, wording::describe(*refusal, request));
  const auto& grant = std::get<protocol::Grant>(acquired);
  const auto release = [&] { client.release(grant, {.began = false}, os::now(), 5s, -1); };
  try {
    if (!forced) refuse_if_valuable(session, task);
    if (!store::remove(session, task, grant.token, forced))
      throw Failure(exit_code::busy,
                    fmt::format("task {} has just been run, and stays", in_quotes(task.str())));
  } catch (...) {
    release();
    throw;
  }
  release();
  record_act(session, task.str(), "removed", forced ? "with --force" : "");
  context.log.say(Level::state, fmt::format("task {} is removed", in_quotes(task.str())));
  return exit_code::ok;
}

}  // namespace pgsolo::cli
