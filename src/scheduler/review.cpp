#include "scheduler/review.hpp"

#include "core/text.hpp"

namespace pgsolo::scheduler {
namespace {

using namespace std::chrono_literals;

/// The first firing that should have run since the last one that did. A firing from before the job
/// had this schedule doesn't count, and nor does one from before its last pause ended.
std::optional<calendar::Seconds> first_expected(const calendar::CronJob& job,
                                                const store::JobPast& past) {
  const auto after = [&job](WallTime time) {
    return job.expression.next(std::chrono::floor<std::chrono::seconds>(time), job.zone);
  };
  std::optional<WallTime> since = past.scheduled_since;
  if (past.last_start) {
    // A period of this schedule shows that it was in force, though no scheduler has recorded it.
    const bool fits =
        after(*past.last_start - 1s) == past.last_start && after(*past.last_start) == past.last_end;
    if (fits || since) since = fits ? past.last_start : std::max(since, past.last_start);
  }
  if (!since) return std::nullopt;
  return after(std::max(since, past.excused_at).value_or(WallTime{}));
}

/// Each firing from `first` to `last` within the retention, but no more than a hundred.
std::vector<Skip> list_missed(const Entry& entry, calendar::Seconds first, calendar::Seconds last) {
  const calendar::CronJob& job = entry.job;
  const Duration retention = entry.request.retention;
  std::vector<Skip> skips;
  calendar::Seconds time = std::max(
      first,
      job.expression.next(std::chrono::floor<std::chrono::seconds>(last - retention), job.zone));
  for (; time <= last && skips.size() < 100; time = job.expression.next(time, job.zone))
    skips.push_back({job.name, time,
                     "no host ran it; no scheduler was up, or none could reach the database",
                     retention});
  if (time <= last)
    skips.back().reason += ". Nor did any run the later ones, up to " + format_utc(last);
  return skips;
}

}  // namespace

void review_schedule(pg::Session& session, const Schedule& schedule, calendar::Seconds started_at,
                     const std::function<void(const Firing&)>& on_missed,
                     const std::function<void(const std::vector<Skip>&)>& record) {
  std::map<std::string, store::JobPast> pasts =
      store::read_job_pasts(session, schedule.roster, started_at);
  // A firing of the last seconds may be starting on another host.
  const calendar::Seconds settled = started_at - 2s;
  for (const auto& entry : schedule.entries) {
    const calendar::CronJob& job = entry->job;
    const std::optional<calendar::Seconds> first = first_expected(job, pasts[job.name]);
    if (!first || *first > started_at) continue;
    on_missed({entry, job.expression.latest(started_at, job.zone)});
    if (*first > settled) continue;
    const calendar::Seconds last = job.expression.latest(settled, job.zone);
    record(list_missed(*entry, *first, last));
    session.reporter().warn(
        "missed-firing",
        fmt::format("{}: no host ran the firing of {}{}", job.name, format_utc(*first),
                    *first == last ? "" : ", or any since, up to " + format_utc(last)));
  }
}

}  // namespace pgsolo::scheduler
