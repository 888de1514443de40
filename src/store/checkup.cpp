#include "store/checkup.hpp"

#include <algorithm>

#include "os/clock.hpp"
#include "store/sql.hpp"

namespace pgsolo::store {

Checkup read_checkup(pg::Session& session) {
  Checkup checkup{
      .server = session.server(), .pooling = session.pooling(), .standbys = find_standbys(session)};

  const pg::Row rights = session.transact({{sql::rights}}).at(0);
  checkup.rights = {rights.flag("present"), rights.flag("creates"), rights.flag("reads"),
                    rights.flag("writes")};
  if (checkup.rights.schema_exists && checkup.rights.may_read)
    checkup.schema = read_schema(session);

  const WallTime before = os::wall_now();
  const WallTime theirs = session.transact({{sql::now}}).at(0).time("now");
  checkup.clock_skew =
      before > theirs ? before - theirs : std::min(os::wall_now() - theirs, Duration{0});

  const pg::Row connections = session.transact({{sql::connections}}).at(0);
  checkup.most_connections = connections.integer("most");
  checkup.free_connections = std::max<std::int64_t>(
      0, checkup.most_connections - connections.integer("reserved") - connections.integer("used"));

  if (checkup.schema && checkup.schema->version == known_version) {
    for (const pg::Row& row : session.transact({{sql::idle_tasks}}))
      checkup.idle_tasks[row.text("key")] = row.text("name");
  }
  checkup.locks = read_advisory_locks(session);
  return checkup;
}

}  // namespace pgsolo::store
