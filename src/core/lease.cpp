#include "core/lease.hpp"

#include <algorithm>
#include <array>

namespace pgsolo {
namespace {
constexpr std::array<std::string_view, 4> mode_names{"exclusive", "shared", "slots", "item"};
}  // namespace

std::string_view name_of(Mode mode) { return mode_names.at(static_cast<std::size_t>(mode)); }

Mode mode_named(std::string_view name) {
  const auto* found = std::find(mode_names.begin(), mode_names.end(), name);
  // A mode from a later release shares with nobody.
  return found == mode_names.end() ? Mode::exclusive
                                   : static_cast<Mode>(found - mode_names.begin());
}

bool Lease::fresh(WallTime now) const {
  // A renewal in the future means that the clock was set back, and says nothing.
  const Duration age = now - renewed_at;
  return age > -std::chrono::seconds{1} && age < (state == LeaseState::waiting ? length : bound);
}

std::vector<std::string> Lease::own_keys() const {
  std::vector<std::string> own = keys;
  std::erase_if(own, [this](const std::string& each) {
    return borrowed.contains(each) || (joined && each == key);
  });
  return own;
}

}  // namespace pgsolo
