#include "run/busy.hpp"

#include "core/duration.hpp"
#include "core/text.hpp"

namespace pgsolo::run {
namespace {

std::string busy(const std::string& task) { return concat("task ", in_quotes(task), " is busy: "); }

}  // namespace

Blocked blocked_by(const Obstacles& obstacles, const Request& request, WallTime now) {
  const auto start = [&request](const Lease& lease) {
    return busy(lease.task.empty() ? request.task.str() : lease.task);
  };
  Blocked blocked{.retry_at = never};
  if (!obstacles.holders.empty()) {
    const Lease& holder = obstacles.holders.front();
    blocked.state = concat(start(holder), "held by ", describe(holder.owner));
    blocked.detail = concat(start(holder), "held by ", describe(holder, now));
    if (holder.silent(now))
      blocked.detail += concat("; silent for ", format_age(now - holder.renewed_at));
    if (obstacles.holders.size() > 1)
      blocked.detail += concat("; and by ", obstacles.holders.size() - 1, " more");
  } else if (!obstacles.ended.empty()) {
    const Lease& run = obstacles.ended.front();
    blocked.state =
        concat(start(run), "waiting for a transaction that called pgsolo.fence with token ",
               value_of(run.token), " to end");
    blocked.detail = blocked.state;
    blocked.level = Level::notice;
  } else {
    const Lease& waiter = obstacles.waiters.front();
    blocked.state = concat(start(waiter), "next in line is ", describe(waiter.owner));
    blocked.detail = concat(blocked.state, ", waiting for ", format_age(now - waiter.since));
  }
  const std::string position = concat("position ", obstacles.waiters.size() + 1);
  if (!obstacles.holders.empty())
    blocked.brief = concat(position, " behind ", describe(obstacles.holders.front(), now));
  if (request.wait) blocked.detail += concat("; ", position, " in line");
  return blocked;
}

Blocked blocked_by(const pg::Locker& locker, const Request& request) {
  const std::string state =
      concat(busy(request.task.str()), "lock ", locker.key,
             locker.granted ? " is held by " : " is awaited by ", describe(locker));
  return {.state = state, .detail = state, .retry_at = never};
}

}  // namespace pgsolo::run
