#include "service/review.hpp"

#include "core/backoff.hpp"
#include "core/text.hpp"
#include "store/ledger.hpp"
#include "store/schedules.hpp"

namespace pgsolo::service {
namespace {

using namespace std::chrono_literals;

std::map<std::string, store::JobPast> record(const Setting& setting, const Schedule& schedule) {
  std::vector<store::JobSchedule> jobs;
  for (const auto& entry : schedule.entries)
    jobs.push_back({entry->job.name, lowercase(entry->job.schedule), entry->job.zone.name()});
  // Connecting as a run would gives the warnings about the set-up, once for all firings.
  store::Ledger ledger(
      {setting.target,
       {.access = schedule.pooled ? pg::Access::write : pg::Access::pinned, .label = "(cron)"},
       setting.log});
  Backoff pauses(100ms, 5s);
  for (bool told = false;; ledger.wait(os::now() + pauses.next(os::random64()))) {
    try {
      ledger.connect();
      store::ensure_schema(ledger.session());
      if (store::read_schema(ledger.session()).outdated()) ledger.upgrade_schema();
      return store::record_schedules(ledger.session(), jobs);
    } catch (const Failure& error) {
      if (dynamic_cast<const Unavailable*>(&error) == nullptr &&
          dynamic_cast<const NotPrimary*>(&error) == nullptr)
        throw;
      if (!std::exchange(told, true))
        setting.log.say(Level::state, fmt::format("waiting for the database: {}", error.what()));
    }
  }
}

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
  return after(std::max(since, past.resumed_at).value_or(WallTime{}));
}

}  // namespace

void review_schedule(const Setting& setting, const Schedule& schedule,
                     std::optional<calendar::Seconds> started_at,
                     const std::function<void(const Firing&)>& on_missed) {
  std::map<std::string, store::JobPast> pasts = record(setting, schedule);
  if (!started_at) return;
  // A firing of the last seconds may be starting on another host.
  const calendar::Seconds settled = *started_at - 2s;
  for (const auto& entry : schedule.entries) {
    const calendar::CronJob& job = entry->job;
    const std::optional<calendar::Seconds> first = first_expected(job, pasts[job.name]);
    if (!first || *first > *started_at) continue;
    on_missed({entry, job.expression.latest(*started_at, job.zone)});
    if (*first > settled) continue;
    const calendar::Seconds last = job.expression.latest(settled, job.zone);
    setting.log.warn(
        "missed-firing",
        fmt::format("{}: no host ran the firing of {}{}", job.name, format_utc(*first),
                    *first == last ? "" : ", or any since, up to " + format_utc(last)));
  }
}

}  // namespace pgsolo::service
