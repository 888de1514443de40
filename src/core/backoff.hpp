#pragma once

#include <algorithm>
#include <cstdint>

#include "core/time.hpp"

namespace pgsolo {

/// Delays that double from `first` up to `longest`, each cut by up to half at random.
class Backoff {
 public:
  Backoff(Duration first, Duration longest) : first_(first), longest_(longest), next_(first) {}

  Duration next(std::uint64_t random) {
    const Duration full = next_;
    next_ = std::min(2 * next_, longest_);
    const auto half = static_cast<std::uint64_t>(full.count() / 2);
    return full - Duration{static_cast<Duration::rep>(random % (half + 1))};
  }
  void reset() { next_ = first_; }

 private:
  Duration first_;
  Duration longest_;
  Duration next_;
};

}  // namespace pgsolo
