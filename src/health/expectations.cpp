#include "health/expectations.hpp"

#include <algorithm>
#include <tuple>

namespace pgsolo::health {
namespace {

/// The one that counts comes last. A crontab's word counts before a launcher's. Of crontabs the
/// newest edit counts, and of launchers the last to have spoken.
void sort_by_rank(std::vector<Schedule>& schedules) {
  const auto rank = [](const Schedule& each) {
    return std::tuple(each.of_crontab(), each.of_crontab() ? each.since : each.seen_at,
                      each.seen_at);
  };
  std::sort(
      schedules.begin(), schedules.end(),
      [&rank](const Schedule& one, const Schedule& other) { return rank(one) < rank(other); });
}

/// Whether a schedule takes the place of one of lower rank. What a launcher only implies, as by
/// `--per`, leaves an `--expect` standing.
bool replaces(const Schedule& later, const Schedule* earlier) {
  using enum Expectation::Kind;
  if (later.kind == unstated) return false;
  return earlier == nullptr || earlier->kind != firings || later.kind == firings ||
         later.kind == none;
}

}  // namespace

Expectations find_expectations(const TaskFacts& task) {
  std::vector<Schedule> schedules = task.schedules;
  sort_by_rank(schedules);
  Expectations found;
  const Schedule* chosen = nullptr;
  for (const Schedule& each : schedules) {
    if (replaces(each, chosen)) chosen = &each;
    if (!each.description.empty() || each.of_crontab()) found.description = each.description;
    found.place = each.place;
  }
  if (chosen != nullptr && chosen->kind != Expectation::Kind::none) found.schedule = *chosen;
  return found;
}

}  // namespace pgsolo::health
