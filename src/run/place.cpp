#include "run/place.hpp"

#include "core/terms.hpp"
#include "os/clock.hpp"
#include "pg/line.hpp"

namespace pgsolo::run {

bool Place::locate(const pg::Snapshot& seen, const RunId& id) {
  const bool had_one = std::exchange(since_, std::nullopt).has_value();
  for (const Lease& lease : seen.leases) {
    if (lease.id != id || lease.state != LeaseState::waiting) continue;
    since_ = lease.since;
    if (!lease.ended_by.empty()) replaced_by_ = lease.ended_by;
  }
  return since_ || !had_one;
}

bool Place::hold(pg::Session& session, const Lease& waiter) {
  session.listen(session.channel());
  const Instant now = os::now();
  const bool joining = !since_;
  if (joining) {
    requested_ = true;
    since_ = pg::join_line(session, waiter);
  } else if (now - kept_at_ >= Terms{.lease = waiter.length}.renewal_interval()) {
    pg::keep_place(session, waiter);
  } else {
    return false;
  }
  kept_at_ = now;
  return joining;
}

}  // namespace pgsolo::run
