#pragma once

#include "guard/plan.hpp"

namespace pgsolo::guard {

/// The guard process's whole life: it runs the plan's command each time that the launcher at the
/// other end of `launcher` asks, until that end is closed. It never waits for the database or
/// writes to stderr, as either could keep it from a deadline.
void serve(const Plan& plan, const os::InheritedSignals& inherited, int launcher);

}  // namespace pgsolo::guard
