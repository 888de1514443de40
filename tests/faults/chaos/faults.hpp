#pragma once

#include <functional>
#include <string>
#include <vector>

#include "faults/chaos/world.hpp"

namespace pgsolo::test {

/// What ends a fault. Empty for one that is over at once.
using Remedy = std::function<void()>;

/// Thrown by a fault that found nothing to strike, and so is not counted.
struct Missed : std::exception {};

struct Fault {
  std::string name;
  /// How often it is chosen, against the others.
  std::size_t weight = 1;
  std::function<Remedy(World&)> strike;
};

const std::vector<Fault>& all_faults();

}  // namespace pgsolo::test
