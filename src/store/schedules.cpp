#include "store/schedules.hpp"

#include "pg/errors.hpp"
#include "store/schema.hpp"
#include "store/sql.hpp"

namespace pgsolo::store {

std::map<std::string, JobPast> record_schedules(pg::Session& session,
                                                const std::vector<JobSchedule>& jobs) {
  std::vector<std::string> tasks;
  std::vector<std::string> expressions;
  std::vector<std::string> zones;
  for (const JobSchedule& job : jobs) {
    tasks.push_back(job.task);
    expressions.push_back(job.expression);
    zones.push_back(job.zone);
  }
  const pg::Values values{{"tasks", tasks}, {"expressions", expressions}, {"zones", zones}};
  std::map<std::string, JobPast> pasts;
  for (const pg::Row& row : session.transact({{sql::last_periods, values}}))
    pasts[row.text("name")] = {.last_start = parse_utc(row.text("key")),
                               .last_end = row.time("period_end")};
  if (!read_schema(session).has(Addition::schedules)) return pasts;
  try {
    for (const pg::Row& row : session.transact({{sql::record_schedules, values}})) {
      JobPast& past = pasts[row.text("task")];
      past.scheduled_since = row.time("since");
      past.resumed_at = row.maybe_time("resumed_at");
    }
  } catch (const pg::MissingPrivilege&) {
    // The last period still tells of a job that has run.
  }
  return pasts;
}

}  // namespace pgsolo::store
