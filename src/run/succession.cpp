#include "run/succession.hpp"

#include "core/duration.hpp"
#include "core/text.hpp"
#include "os/clock.hpp"
#include "pg/finish.hpp"
#include "pg/timeline.hpp"

namespace pgsolo::run {

using namespace std::chrono_literals;

bool Succession::clear_the_dead(pg::Ledger& ledger, const pg::Snapshot& seen, const RunId& own) {
  if (std::exchange(server_, seen.server) != seen.server) {
    vigil_.restart();
    promoted_by_.reset();
  }
  vigil_.observe(seen.leases, seen.seen_at);
  std::vector<std::string> ended;
  for (const Lease& lease : seen.leases) {
    if (lease.state == LeaseState::ended) ended.push_back(lease.key);
    if (lease.state != LeaseState::running) continue;
    if (lease.id == own) {
      pg::finish_by_id(ledger.session(), own, {.began = false});
      return true;
    }
    if (os::now() >= vigil_.dead_at(lease)) {
      ledger.session().reporter().say(
          Level::state,
          fmt::format("taking over from {}, whose lease has run out", describe(lease.owner)));
      pg::take_over(ledger.session(), lease);
      return true;
    }
  }
  return !ended.empty() && pg::sweep(ledger.session(), ended) > 0;
}

Instant Succession::next_death(const pg::Snapshot& seen) const {
  Instant first = never;
  for (const Lease& lease : seen.leases) {
    if (lease.state == LeaseState::running) first = std::min(first, vigil_.dead_at(lease));
  }
  return first;
}

bool Succession::suspects(const Lease& run, const pg::Snapshot& seen) const {
  return run.state == LeaseState::running && !run.fresh(seen.now) && !vigil_.saw_renewal(run);
}

std::optional<Blocked> Succession::await_promotion(pg::Ledger& ledger, const pg::Snapshot& seen,
                                                   Duration own_bound) {
  Duration bound{0};
  for (const pg::TaskState& task : seen.tasks) {
    if (seen.timeline.empty() || task.timeline == seen.timeline) continue;
    if (!promoted_by_) {
      const pg::TimelineRecord record = pg::read_timeline(ledger.session(), seen.timeline);
      promoted_by_ = os::now() - record.age;
      longest_bound_anywhere_ = record.longest_bound;
    }
    // A task that looks new may have lost its whole row.
    bound = std::max({bound, own_bound,
                      task.longest_bound == 0s ? longest_bound_anywhere_ : task.longest_bound});
  }
  if (bound == 0s || !promoted_by_) return std::nullopt;
  const Instant now = os::now();
  const Instant safe_at = *promoted_by_ + silence_needed(bound);
  // The age is shared as a length of time, so each task still waits for its own bound.
  pg::record_timeline_age(ledger.session(), seen.timeline, now - *promoted_by_);
  if (now >= safe_at) return std::nullopt;
  return Blocked{
      .state = "waiting out a failover",
      .detail = fmt::format(
          "the database was promoted and may have lost a running task's record; that is safe in {}",
          format_age(safe_at - now)),
      .retry_at = safe_at,
      .passing = true};
}

std::vector<pg::Subject> untidy_tasks(const pg::Snapshot& seen, Duration retention) {
  std::vector<pg::Subject> due;
  for (const pg::TaskState& task : seen.tasks) {
    if (!task.name.empty() && seen.now - task.tidied_at >= std::min<Duration>(retention, 1h))
      due.push_back({task.key, task.name});
  }
  return due;
}

std::optional<Blocked> find_pause(const pg::Snapshot& seen, const std::vector<std::string>& keys) {
  for (const pg::TaskState& task : seen.tasks) {
    if (!task.pause || !contains(keys, task.key)) continue;
    const pg::Pause& pause = *task.pause;
    const std::string state = fmt::format("task {} is paused", in_quotes(task.name));
    return Blocked{.state = state,
                   .detail = fmt::format("{} by {} since {} ago{}{}; pgsolo resume ends that",
                                         state, pause.by, format_age(seen.now - pause.since),
                                         pause.note.empty() ? "" : ": ", pause.note),
                   .retry_at = never};
  }
  return std::nullopt;
}

}  // namespace pgsolo::run
