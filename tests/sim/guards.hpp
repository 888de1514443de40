#pragma once

#include "sim/play.hpp"

namespace pgsolo::sim {

/// Runs up to four nested commands under the shipped `guard::Lifecycle`, on a model of the kernel,
/// while launchers and guards are stopped, held and killed. The same seed gives the same result.
Played play_guards(std::uint64_t seed, Tracing tracing);

}  // namespace pgsolo::sim
