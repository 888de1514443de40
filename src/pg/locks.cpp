#include "pg/locks.hpp"

#include <algorithm>
#include <tuple>

#include "core/text.hpp"
#include "pg/errors.hpp"

namespace pgsolo::pg {
namespace {

std::string all_of(const std::vector<std::string>& keys, std::string_view function, Mode mode) {
  std::string sql = "true";
  for (const std::string& key : keys) {
    sql += fmt::format(" AND {}{}{})", function, mode == Mode::exclusive ? "(" : "_shared(",
                       LockKey::parse(key).sql_arguments());
  }
  return sql;
}

/// pg_locks shows a key as two unsigned halves.
std::string decode_key(const Row& row) {
  const auto high = static_cast<std::uint32_t>(row.integer("classid"));
  const auto low = static_cast<std::uint32_t>(row.integer("objid"));
  if (row.integer("objsubid") == 2)
    return fmt::format("{},{}", static_cast<std::int32_t>(high), static_cast<std::int32_t>(low));
  return std::to_string(static_cast<std::int64_t>(std::uint64_t{high} << 32U | low));
}

}  // namespace

bool try_lock(Session& session, const std::vector<std::string>& keys, Mode mode) {
  const Rows rows =
      session.transact({{fmt::format("SELECT {} AS locked WHERE pg_backend_pid() = {{backend}}",
                                     all_of(keys, "pg_try_advisory_lock", mode)),
                         {{"backend", session.server().backend}}}});
  if (rows.empty()) throw_backend_changed();
  if (rows.front().flag("locked")) return true;
  if (keys.size() > 1) unlock(session);
  return false;
}

std::string lock_sql(const Session& session, const std::vector<std::string>& keys, Mode mode) {
  if (!session.pinned())
    return fmt::format("(SELECT {})", all_of(keys, "pg_try_advisory_xact_lock", mode));
  // Behind a proxy, only try_lock can report that the backend has changed.
  return session.server().proxied
             ? "true"
             : fmt::format("(SELECT {})", all_of(keys, "pg_try_advisory_lock", mode));
}

Query unlock_statement() { return {"SELECT pg_advisory_unlock_all()", {}}; }

void unlock(Session& session) {
  if (session.pinned()) session.transact({unlock_statement()});
}

std::vector<Locker> find_lockers(Session& session) {
  std::vector<Locker> lockers;
  for (const Row& row : session.transact({{R"(
      SELECT l.classid, l.objid, l.objsubid, l.pid, l.mode, l.granted, a.application_name, a.state,
             pg_get_userbyid(a.usesysid) AS role, a.state_change, clock_timestamp() AS now,
             l.pid = pg_backend_pid() AS asking,
             CASE WHEN NOT l.granted THEN array_to_string(pg_blocking_pids(l.pid), ',') END AS blockers
      FROM pg_locks AS l LEFT JOIN pg_stat_get_activity(NULL) AS a USING (pid)
      WHERE l.locktype = 'advisory'
        AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
        -- A session that began or ended between the two readings can't be told from a stranger.
        AND (a.pid IS NOT NULL OR l.pid IS NULL)
      ORDER BY l.granted DESC, l.pid)",
                                           {}}})) {
    Locker& locker = lockers.emplace_back(Locker{.key = decode_key(row),
                                                 .pid = row.integer("pid"),
                                                 .application = row.text("application_name"),
                                                 .user = row.text("role"),
                                                 .shared = row.text("mode") == "ShareLock",
                                                 .granted = row.flag("granted"),
                                                 .state_hidden = !row.maybe_text("state"),
                                                 .asking = row.flag("asking")});
    if (row.text("state").starts_with("idle"))
      locker.idle_for = row.time("now") - row.time("state_change");
    if (!row.text("blockers").empty()) locker.blocked_by = split(row.text("blockers"), ',');
  }
  return lockers;
}

std::vector<Locker> find_rivals(Session& session, const std::vector<std::string>& keys, Mode mode) {
  std::vector<Locker> lockers = find_lockers(session);
  std::erase_if(lockers, [&](const Locker& locker) {
    return !contains(keys, locker.key) || (locker.shared && mode != Mode::exclusive);
  });
  if (std::all_of(lockers.begin(), lockers.end(), std::mem_fn(&Locker::is_pgsolo))) return lockers;
  // A pooled launcher's lock can be read with the name of its backend's next client. A stranger
  // is still there at a second look.
  const std::vector<Locker> again = find_lockers(session);
  std::erase_if(lockers, [&again](const Locker& first) {
    return std::none_of(again.begin(), again.end(), [&first](const Locker& second) {
      return std::tie(first.key, first.pid, first.application) ==
             std::tie(second.key, second.pid, second.application);
    });
  });
  return lockers;
}

std::string describe(const Locker& locker) {
  return fmt::format(
      "{} (database pid {}, user {})",
      locker.application.empty() ? "an unnamed application" : "application " + locker.application,
      locker.pid, locker.user);
}

void end_own_stale_backends(Session& session) {
  session.transact({{R"(
      SELECT pg_terminate_backend(pid, 1000) FROM pg_stat_get_activity(NULL)
      WHERE application_name = {name} AND pid <> pg_backend_pid() AND pg_has_role(usesysid, 'USAGE')
        AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory'))",
                     {{"name", session.application_name()}}}});
}

LockKey hashtext_key(Session& session, const TaskName& name) {
  return LockKey::parse(
      session.transact({{"SELECT hashtext({name}) AS key", {{"name", name.str()}}}})
          .at(0)
          .text("key"));
}

}  // namespace pgsolo::pg
