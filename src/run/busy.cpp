#include "run/busy.hpp"

#include "core/duration.hpp"
#include "core/text.hpp"

namespace pgsolo::run {
namespace {

std::string busy(const std::string& task) {
  return fmt::format("task {} is busy: ", in_quotes(task));
}

}  // namespace

Blocked blocked_by(const Obstacles& obstacles, const Request& request, WallTime now) {
  const auto start = [&request](const Lease& lease) {
    return busy(lease.task.empty() ? request.task.str() : lease.task);
  };
  Blocked blocked{.retry_at = never};
  if (!obstacles.holders.empty()) {
    const Lease& holder = obstacles.holders.front();
    blocked.state = fmt::format("{}held by {}", start(holder), describe(holder.owner));
    blocked.detail = fmt::format("{}held by {}", start(holder), describe(holder, now));
    if (holder.silent(now))
      blocked.detail += fmt::format("; silent for {}", format_age(now - holder.renewed_at));
    if (obstacles.holders.size() > 1)
      blocked.detail += fmt::format("; and by {} more", obstacles.holders.size() - 1);
  } else if (!obstacles.ended.empty()) {
    const Lease& run = obstacles.ended.front();
    blocked.state =
        fmt::format("{}waiting for a transaction that called pgsolo.fence with token {} to end",
                    start(run), value_of(run.token));
    blocked.detail = blocked.state;
    blocked.level = Level::notice;
  } else {
    const Lease& waiter = obstacles.waiters.front();
    blocked.state = fmt::format("{}next in line is {}", start(waiter), describe(waiter.owner));
    blocked.detail =
        fmt::format("{}, waiting for {}", blocked.state, format_age(now - waiter.since));
  }
  const std::string position = fmt::format("position {}", obstacles.waiters.size() + 1);
  if (!obstacles.holders.empty())
    blocked.brief = fmt::format("{} behind {}", position, describe(obstacles.holders.front(), now));
  if (request.wait) blocked.detail += fmt::format("; {} in line", position);
  return blocked;
}

Blocked blocked_by(const pg::Locker& locker, const Request& request) {
  const std::string state =
      fmt::format("{}lock {}{}{}", busy(request.task.str()), locker.key,
                  locker.granted ? " is held by " : " is awaited by ", describe(locker));
  return {.state = state, .detail = state, .retry_at = never};
}

}  // namespace pgsolo::run
