#pragma once

#include <string>

#include "sim/loop.hpp"

namespace pgsolo::sim {

struct Played {
  /// Empty if every promise was kept.
  std::string violation;
  std::string trace;
  Counts counts;
};

/// The same script and seed always give the same result. Throws BadInput.
Played play(const std::string& script, std::uint64_t seed, Tracing tracing);

}  // namespace pgsolo::sim
