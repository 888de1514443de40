#include <algorithm>

#include "core/duration.hpp"
#include "core/text.hpp"
#include "pg/errors.hpp"
#include "report/doctor.hpp"

namespace pgsolo::report {
namespace {

Finding check_standby(const pg::Server& server) {
  if (!server.standby)
    return {"standby", Severity::ok,
            fmt::format("the server is a primary, PostgreSQL {}.{}", server.version / 10000,
                        server.version % 100),
            ""};
  return {"standby", Severity::error, pg::standby_message(),
          "pgsolo doctor -d 'host=FIRST,SECOND dbname=" + server.database + "'"};
}

Finding check_replication(const store::Checkup& checkup, bool lossless) {
  const store::Standbys& standbys = checkup.standbys;
  if (lossless && !standbys.asynchronous.empty()) {
    const std::string names = join(standbys.asynchronous, ", ");
    if (!standbys.synchronous.empty()) {
      return {"async-failover", Severity::ok,
              fmt::format("replication is synchronous to {}; --lossless-failover says that the "
                          "rest ({}) is never promoted",
                          join(standbys.synchronous, ", "), names),
              ""};
    }
    return {"async-failover", Severity::warning,
            fmt::format("--lossless-failover is set, but no commit waits for the standby ({}): a "
                        "failover to it could let two commands overlap",
                        names),
            async_failover_fix(standbys, "drop --lossless-failover")};
  }
  if (!standbys.asynchronous.empty())
    return {"async-failover", Severity::warning, async_failover_problem(standbys),
            async_failover_fix(standbys)};
  if (!standbys.synchronous.empty()) {
    return {"async-failover", Severity::ok,
            fmt::format("replication is synchronous, to {}", join(standbys.synchronous, ", ")), ""};
  }
  if (!standbys.commits_wait || checkup.server.standby)
    return {"async-failover", Severity::ok, "no standby streams from this server", ""};
  return {
      "async-failover", Severity::error,
      "commits wait for a synchronous standby, and none is connected: no run can start or renew",
      "start the standby, or: ALTER SYSTEM RESET synchronous_standby_names; SELECT "
      "pg_reload_conf();"};
}

Finding check_read_only(const pg::Server& server) {
  if (!server.read_only) return {"read-only", Severity::ok, "the server takes writes", ""};
  return {"read-only", Severity::error,
          "transactions are read-only by default, so no run can start or renew; a hosted database "
          "may do that when its disk is nearly full",
          "SELECT source FROM pg_settings WHERE name = 'default_transaction_read_only'; -- and "
          "turn it off there"};
}

Finding check_timeline(bool hidden, bool lossless) {
  if (!hidden) return {"timeline", Severity::ok, "a promotion would be noticed", ""};
  if (lossless)
    return {"timeline", Severity::ok, "the timeline is hidden, which --lossless-failover allows",
            ""};
  return {
      "timeline", Severity::warning,
      "the server won't tell its timeline, so a failover that loses a running task goes unnoticed",
      "GRANT EXECUTE ON FUNCTION pg_current_wal_lsn, pg_walfile_name, pg_postmaster_start_time TO "
      "PUBLIC; -- or add --lossless-failover if no failover here loses a commit"};
}

Finding check_promotion(const std::map<std::string, Duration>& left, bool lossless) {
  if (left.empty() || lossless)
    return {"promotion-wait", Severity::ok, "no task waits out a promotion", ""};
  const auto longest = std::max_element(
      left.begin(), left.end(),
      [](const auto& one, const auto& other) { return one.second < other.second; });
  return {"promotion-wait", Severity::warning,
          fmt::format("the database was promoted, which holds back the next run of {}; {} waits "
                      "longest, up to {}",
                      counted(std::ssize(left), "task"), in_quotes(longest->first),
                      format_age(longest->second)),
          "wait, or add --lossless-failover if no failover here loses a commit"};
}

}  // namespace

std::vector<Finding> diagnose_failover(const store::Checkup& checkup, bool lossless) {
  std::vector<Finding> findings{check_standby(checkup.server),
                                check_replication(checkup, lossless)};
  if (checkup.server.standby) return findings;
  findings.push_back(check_read_only(checkup.server));
  if (checkup.incomplete) return findings;
  findings.push_back(check_timeline(checkup.promotion.timeline_hidden, lossless));
  findings.push_back(check_promotion(checkup.promotion.left, lossless));
  return findings;
}

}  // namespace pgsolo::report
