#include "core/admission.hpp"

#include <algorithm>
#include <tuple>

#include "core/text.hpp"

namespace pgsolo {
namespace {

/// Whether two runs may hold a key together, given room.
bool compatible(Mode mode, std::int64_t slots, const Lease& other) {
  const auto open = [](Mode each) { return each == Mode::shared || each == Mode::item; };
  if (mode == Mode::slots) return other.mode == Mode::slots && other.slots == slots;
  return open(mode) && open(other.mode);
}

bool ahead_of(const Lease& first, const Lease& second) {
  return std::tie(first.since, first.id.text) < std::tie(second.since, second.id.text);
}

/// A waiter for several tasks doesn't hold up the line for one of them while it waits for
/// another. So that it isn't starved, that ends once a later run has overtaken it.
bool stands_aside(const Lease& waiter, const Applicant& applicant,
                  const std::vector<Lease>& leases) {
  return std::any_of(leases.begin(), leases.end(), [&](const Lease& run) {
    return run.state == LeaseState::running && contains(waiter.keys, run.key) &&
           !contains(applicant.keys, run.key) && !compatible(waiter.mode, waiter.slots, run) &&
           (applicant.nested || run.since <= waiter.since);
  });
}

void add(Obstacles& obstacles, const Lease& lease) {
  std::vector<Lease>* list = &obstacles.waiters;
  if (lease.state == LeaseState::running) list = &obstacles.holders;
  if (lease.state == LeaseState::ended) list = &obstacles.ended;
  const auto same = [&lease](const Lease& known) { return known.id == lease.id; };
  if (std::none_of(list->begin(), list->end(), same)) list->push_back(lease);
}

}  // namespace

Obstacles find_obstacles(const Applicant& applicant, const std::vector<Lease>& leases,
                         WallTime now) {
  const auto place = std::find_if(leases.begin(), leases.end(), [&](const Lease& lease) {
    return lease.id == applicant.id && lease.state == LeaseState::waiting;
  });
  const auto counts = [&](const Lease& other) {
    if (other.state != LeaseState::waiting) return true;
    return other.id != applicant.id && other.fresh(now) && other.ended_by.empty() &&
           (place == leases.end() || ahead_of(other, *place)) &&
           !stands_aside(other, applicant, leases);
  };

  Obstacles obstacles;
  for (const std::string& key : applicant.keys) {
    std::vector<const Lease*> sharers;
    for (const Lease& other : leases) {
      if (other.key != key || !counts(other)) continue;
      const bool same_work = other.state != LeaseState::waiting && key == applicant.once_owner &&
                             !other.once.empty() && other.once == applicant.once;
      if (same_work || !compatible(applicant.mode, applicant.slots, other)) {
        add(obstacles, other);
      } else {
        sharers.push_back(&other);
      }
    }
    if (applicant.mode == Mode::slots && std::ssize(sharers) >= applicant.slots) {
      for (const Lease* sharer : sharers) add(obstacles, *sharer);
    }
  }
  std::sort(obstacles.waiters.begin(), obstacles.waiters.end(), ahead_of);
  return obstacles;
}

}  // namespace pgsolo
