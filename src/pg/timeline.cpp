#include "pg/timeline.hpp"

#include "core/text.hpp"
#include "pg/errors.hpp"

namespace pgsolo::pg {
namespace {

// The control file's own timeline lags until the next checkpoint.
constexpr std::string_view number =
    "nullif(left(pg_walfile_name(pg_current_wal_lsn()), 8), '00000001')";

bool is_allowed(Session& session, const std::string& expression) {
  try {
    // A standby raises an error too, and that says nothing about the primary.
    const Rows rows = session.transact(
        {{fmt::format("SELECT {} WHERE NOT pg_is_in_recovery()", expression), {}}});
    if (rows.empty()) throw Unavailable(standby_message());
    return true;
  } catch (const SqlError&) {
    return false;
  } catch (const UnsafeSetup&) {
    return false;
  }
}

}  // namespace

std::string usual_timeline_sql() {
  // The numbers start again after pg_upgrade, so a timeline is named by its cluster too.
  return fmt::format("coalesce({} || '/' || (pg_control_system()).system_identifier::text, '')",
                     number);
}

std::string find_timeline_sql(Session& session) {
  for (const std::string& sql : {usual_timeline_sql(), fmt::format("coalesce({}, '')", number)}) {
    if (is_allowed(session, sql)) return sql;
  }
  session.reporter().warn("timeline",
                          "the server won't tell its timeline, so a failover that loses a running "
                          "task goes unnoticed; grant "
                          "EXECUTE on pg_current_wal_lsn and pg_walfile_name, or, if a failover "
                          "here loses no commit, add --mute timeline");
  return "''::text";
}

TimelineRecord read_timeline(Session& session, const std::string& timeline) {
  const Row row = session
                      .transact({{R"(
      SELECT (SELECT age_us FROM pgsolo.timeline WHERE timeline = {timeline}),
             (SELECT max(longest_bound_us) FROM pgsolo.task) AS longest)",
                                  {{"timeline", timeline}}}})
                      .at(0);
  return {row.duration("age_us"), row.duration("longest")};
}

void record_timeline_age(Session& session, const std::string& timeline, Duration age) {
  session.transact({{R"(
      INSERT INTO pgsolo.timeline AS known VALUES ({timeline}, {age})
      ON CONFLICT (timeline) DO UPDATE SET age_us = greatest(known.age_us, excluded.age_us))",
                     {{"timeline", timeline}, {"age", age}}}});
}

}  // namespace pgsolo::pg
