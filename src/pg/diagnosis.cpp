#include "pg/diagnosis.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/duration.hpp"
#include "core/text.hpp"
#include "os/clock.hpp"
#include "pg/errors.hpp"
#include "pg/locks.hpp"
#include "pg/replication.hpp"
#include "pg/schema.hpp"

namespace pgsolo::pg {
namespace {

using namespace std::chrono_literals;

Finding check_pooler(Session& session, bool pooled) {
  const Pooling mode = session.pooling();
  if (mode == Pooling::none) return {"pooler", Severity::ok, "the connection is direct", ""};
  if (pooled)
    return {"pooler", Severity::ok,
            fmt::format("a pooler in {} mode, which --pooled works through", name_of(mode)), ""};
  return {"pooler", mode == Pooling::session ? Severity::warning : Severity::error,
          pooler_problem(mode), pooler_fix(mode)};
}

Finding check_standby(const Server& server) {
  if (!server.standby)
    return {"standby", Severity::ok,
            fmt::format("the server is a primary, PostgreSQL {}.{}", server.version / 10000,
                        server.version % 100),
            ""};
  return {"standby", Severity::error, standby_message(),
          "pgsolo doctor -d 'host=FIRST,SECOND dbname=" + server.database + "'"};
}

Finding check_replication(Session& session) {
  const Standbys standbys = find_standbys(session);
  if (!standbys.asynchronous.empty())
    return {"async-failover", Severity::warning, async_failover_problem(standbys),
            async_failover_fix(standbys)};
  if (!standbys.synchronous.empty()) {
    return {"async-failover", Severity::ok,
            fmt::format("replication is synchronous, to {}", join(standbys.synchronous, ", ")), ""};
  }
  if (!standbys.commits_wait || session.server().standby)
    return {"async-failover", Severity::ok, "no standby streams from this server", ""};
  return {
      "async-failover", Severity::error,
      "commits wait for a synchronous standby, and none is connected: no run can start or renew",
      "start the standby, or: ALTER SYSTEM RESET synchronous_standby_names; SELECT "
      "pg_reload_conf();"};
}

/// From the catalogs, which any role may read.
struct Rights {
  bool schema_exists = false;
  bool may_create = false;
  bool may_read = false;
  bool may_write = false;
};

Rights read_rights(Session& session) {
  const Row row = session
                      .transact({{R"(
      SELECT count(c.oid) > 0 AS present,
             coalesce(bool_and(has_schema_privilege(n.oid, 'CREATE')), has_database_privilege(current_database(), 'CREATE')) AS creates,
             bool_and(has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')) AS reads,
             bool_and(c.relname = 'schema_version' OR has_table_privilege(c.oid, 'INSERT')
                      AND has_table_privilege(c.oid, 'UPDATE') AND has_table_privilege(c.oid, 'DELETE')) AS writes
      FROM pg_namespace AS n LEFT JOIN pg_class AS c ON c.relnamespace = n.oid AND c.relkind = 'r' WHERE n.nspname = 'pgsolo')",
                                  {}}})
                      .at(0);
  return {row.flag("present"), row.flag("creates"), row.flag("reads"), row.flag("writes")};
}

Finding check_privileges(const Server& server, const Rights& rights) {
  const std::string role = "role " + server.role;
  if (rights.schema_exists ? rights.may_read && rights.may_write : rights.may_create) {
    return {"privileges", Severity::ok, role + " has all that runs need", ""};
  }
  std::string problem = " may not create the schema pgsolo";
  if (rights.schema_exists)
    problem = rights.may_read ? " may read the schema pgsolo, but not run tasks"
                              : " may not use the schema pgsolo";
  return {"privileges", Severity::error,
          fmt::format("{}{}; the fix is for the database's owner to run", role, problem),
          grant_command(server)};
}

Finding check_schema(Session& session, const Rights& rights) {
  if (!rights.schema_exists)
    return {"schema", Severity::ok,
            "there is no schema yet; the first run or pgsolo init creates it", ""};
  if (!rights.may_read)
    return {"schema", Severity::warning, "this role can't read the schema's version",
            grant_command(session.server())};
  const std::int64_t version = schema_version(session);
  const std::string message = fmt::format("the schema is at version {}", version);
  if (version == std::ssize(migrations())) return {"schema", Severity::ok, message, ""};
  const std::string ours =
      fmt::format("{}, and this pgsolo uses version {}", message, migrations().size());
  if (version < std::ssize(migrations())) return {"schema", Severity::warning, ours, "pgsolo init"};
  return {"schema", Severity::error, ours, "upgrade pgsolo on this host"};
}

Finding check_clock(Session& session) {
  const WallTime before = os::wall_now();
  const WallTime theirs = session.transact({{"SELECT now()", {}}}).at(0).time("now");
  // The least that the round trip leaves certain.
  const Duration skew = std::max({before - theirs, theirs - os::wall_now(), Duration{0}});
  if (skew < 2s)
    return {"clock-skew", Severity::ok, "this host's clock is within 2s of the database's", ""};
  return {"clock-skew", Severity::warning,
          fmt::format("this host's clock is {}{} the database's; locking is unaffected, but a cron "
                      "line may fire in the wrong --per period",
                      format_age(skew), before > theirs ? " ahead of" : " behind"),
          "timedatectl set-ntp true"};
}

Finding check_connections(Session& session) {
  const Row row = session
                      .transact({{R"(
      SELECT count(*) AS used, current_setting('max_connections')::int AS most,
             current_setting('superuser_reserved_connections')::int AS reserved
      FROM pg_stat_get_activity(NULL) WHERE datid IS NOT NULL AND usesysid IS NOT NULL)",
                                  {}}})
                      .at(0);
  const std::int64_t most = row.integer("most");
  const std::int64_t free =
      std::max<std::int64_t>(0, most - row.integer("reserved") - row.integer("used"));
  const std::string message = fmt::format("{} of {} connections are free", free, most);
  if (free >= std::max<std::int64_t>(3, most / 10))
    return {"connections", Severity::ok, message, ""};
  return {
      "connections", Severity::warning,
      message + "; each run and waiter needs one, and a run that can't reconnect is stopped",
      fmt::format(
          "ALTER SYSTEM SET max_connections = {}; -- then restart; or use a pooler, with --pooled",
          2 * most)};
}

/// The names of the tasks that have no run, by key.
std::map<std::string, std::string> idle_tasks(Session& session) {
  std::map<std::string, std::string> names;
  for (const Row& row : session.transact({{R"(
      SELECT key, name FROM pgsolo.task AS t WHERE name IS NOT NULL
        AND NOT EXISTS (SELECT FROM pgsolo.lease WHERE key = t.key AND state = 'running'
                          AND renewed_at > now() - bound_us * interval '1 microsecond'))",
                                           {}}})) {
    names[row.text("key")] = row.text("name");
  }
  return names;
}

/// A backend bears pgsolo's name also if pgsolo was merely the last to get it from a pool.
bool in_use(const Locker& locker, bool task_has_no_run) {
  if (locker.is_pgsolo()) return !task_has_no_run || locker.idle_for < 2s;
  return !locker.idle_for && !locker.state_hidden && !locker.asking;
}

std::vector<Finding> check_locks(Session& session, bool ledger_readable) {
  const std::map<std::string, std::string> tasks =
      ledger_readable ? idle_tasks(session) : std::map<std::string, std::string>{};
  std::vector<Finding> leaks;
  std::vector<Finding> others;
  for (const Locker& locker : find_lockers(session)) {
    std::string idle = locker.asking ? ", on the pooled connection that answered this"
                                     : ", whose state this role can't see";
    if (locker.idle_for) idle = fmt::format(", idle for {}", format_age(*locker.idle_for));
    const auto task = tasks.find(locker.key);
    if (!locker.granted) {
      others.push_back(
          {"blocked-lock", Severity::warning,
           fmt::format("{} waits for advisory lock {}, blocked by pid {}", describe(locker),
                       locker.key, join(locker.blocked_by, ", ")),
           fmt::format("SELECT * FROM pg_stat_activity WHERE pid = ANY (pg_blocking_pids({}));",
                       locker.pid)});
    } else if (in_use(locker, task != tasks.end())) {
      continue;
    } else if (task != tasks.end()) {
      leaks.push_back({"leaked-lock", locker.idle_for >= 1min ? Severity::error : Severity::warning,
                       fmt::format("task {} has no live run, but its lock is held by {}{}",
                                   in_quotes(task->second), describe(locker), idle),
                       fmt::format("SELECT pg_terminate_backend({});", locker.pid)});
    } else {
      others.push_back(
          {"idle-lock", Severity::ok,
           fmt::format("advisory lock {} is held by {}{}", locker.key, describe(locker), idle),
           ""});
    }
  }
  if (leaks.empty())
    leaks.push_back({"leaked-lock", Severity::ok, "no idle session holds a task's lock", ""});
  leaks.insert(leaks.end(), others.begin(), others.end());
  return leaks;
}

}  // namespace

std::string_view name_of(Severity severity) {
  constexpr std::array<std::string_view, 3> names{"ok", "warning", "error"};
  return names.at(static_cast<std::size_t>(severity));
}

std::vector<Finding> diagnose(Session& session, bool pooled) {
  std::vector<Finding> findings{check_pooler(session, pooled), check_standby(session.server()),
                                check_replication(session)};
  const Rights rights = read_rights(session);
  findings.push_back(check_privileges(session.server(), rights));
  findings.push_back(check_schema(session, rights));
  const bool ledger_readable = rights.schema_exists && findings.back().severity == Severity::ok;
  findings.push_back(check_clock(session));
  findings.push_back(check_connections(session));
  for (Finding& finding : check_locks(session, ledger_readable))
    findings.push_back(std::move(finding));
  return findings;
}

}  // namespace pgsolo::pg
