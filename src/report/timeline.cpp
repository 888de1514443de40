#include "report/timeline.hpp"

#include <algorithm>
#include <numeric>

namespace pgsolo::report {
namespace {

void mark(Slots& slots, const Window& window, WallTime from, WallTime to) {
  if (to < window.begin) return;
  const auto slot_of = [&window](WallTime time) {
    return static_cast<std::size_t>((std::clamp(time, window.begin, window.now) - window.begin) /
                                    store::Slot{1});
  };
  for (std::size_t slot = slot_of(from); slot <= slot_of(to); ++slot) slots.set(slot);
}

void mark_missed(Lane& lane, const Window& window, WallTime due, WallTime until) {
  if (until < window.begin) return;
  mark(lane.missed, window, due, until);
  lane.missed_at = due;
}

/// The times from each run that was missed up to the next start.
void add_past_misses(Lane& lane, const health::Task& task, const health::Schedule& schedule,
                     std::vector<store::Burst> starts, const Window& window) {
  const std::int64_t seen =
      std::accumulate(starts.begin(), starts.end(), std::int64_t{0},
                      [](std::int64_t sum, const store::Burst& each) { return sum + each.runs; });
  // If older runs were pruned, nothing is known of the time before the first.
  const bool complete =
      seen >= std::accumulate(task.counts.begin(), task.counts.end(), std::int64_t{0});
  for (const Lease& run : task.holders) {
    const auto later = std::find_if(starts.begin(), starts.end(), [&run](const store::Burst& each) {
      return each.first_start > run.since;
    });
    starts.insert(later, {run.since, run.since, window.now});
  }
  std::optional<health::Dues> dues;
  if (!task.leads()) dues.emplace(task, schedule);
  WallTime idle_from = expected_from(task, schedule);
  std::optional<WallTime> last;
  for (const store::Burst& burst : starts) {
    // The next firing is the cheaper question, and mostly settles it.
    const bool on_time = dues && last && dues->next(*last) + schedule.late >= burst.first_start;
    if (!on_time && (last || complete)) {
      if (dues && last) dues->start(*last);
      const WallTime due = dues ? dues->due() : idle_from;
      if (dues ? dues->is_late_at(burst.first_start)
               : unpaused_time(task, due, burst.first_start) > schedule.late)
        mark_missed(lane, window, due, burst.first_start);
    }
    last = std::max(last.value_or(WallTime{}), burst.last_start);
    idle_from = std::max(idle_from, burst.last_end);
  }
}

}  // namespace

Lane lane_of(const health::Task& task, const std::vector<store::Burst>& bursts,
             const Window& window) {
  Lane lane{.runs = std::ssize(task.holders)};
  for (const store::Burst& burst : bursts) {
    if (burst.last_end < window.begin) continue;
    mark(lane.ran, window, burst.first_start, burst.last_end);
    lane.runs += burst.runs;
    if (!burst.failed_at || *burst.failed_at < window.begin) continue;
    mark(lane.failed, window, *burst.failed_at, *burst.failed_at);
    lane.failures += burst.failures;
  }
  for (const Lease& run : task.holders)
    mark(lane.running, window, run.since, run.silent(window.now) ? run.renewed_at : window.now);
  for (const health::PauseSpan& pause : task.pauses) {
    if (!pause.turned_away) mark(lane.paused, window, pause.since, pause.until);
  }
  if (task.schedule && task.schedule->kind != Expectation::Kind::items &&
      task.schedule_problem.empty())
    add_past_misses(lane, task, *task.schedule, bursts, window);
  if (task.health == health::Health::missed)
    mark_missed(lane, window, task.since.value_or(window.now), window.now);
  return lane;
}

}  // namespace pgsolo::report
