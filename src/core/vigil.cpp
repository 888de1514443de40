#include "core/vigil.hpp"

#include "core/terms.hpp"
#include "core/text.hpp"

namespace pgsolo {
namespace {
std::string identity(const Lease& run) {
  return fmt::format("{} {}", run.id.text, value_of(run.token));
}
}  // namespace

void Vigil::observe(const std::vector<Lease>& leases, Instant seen_at) {
  std::map<std::string, Sighting> current;
  for (const Lease& run : leases) {
    if (run.state != LeaseState::running) continue;
    const auto known = runs_.find(identity(run));
    const bool seen_before = known != runs_.end();
    const bool still = seen_before && known->second.renewals == run.renewals;
    current[identity(run)] = still ? known->second : Sighting{run.renewals, seen_at, seen_before};
  }
  runs_ = std::move(current);
}

Instant Vigil::dead_at(const Lease& run) const {
  return runs_.at(identity(run)).since + silence_needed(run.bound);
}

bool Vigil::saw_renewal(const Lease& run) const { return runs_.at(identity(run)).moved; }

}  // namespace pgsolo
