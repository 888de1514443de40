#pragma once

#include <optional>
#include <string>

#include "calendar/zone.hpp"

namespace pgsolo::web {

/// What the site shows.
struct Settings {
  /// That of the namespace.
  std::string prefix;
  calendar::Zone zone;
  bool show_output = false;
  /// How often a page reads itself again.
  Duration refresh{0};
  /// For finding the waits after a promotion. Empty if there are none.
  std::optional<Duration> retention;
};

}  // namespace pgsolo::web
