// How to tell the user who is in the way.
#pragma once

#include "core/admission.hpp"
#include "pg/locks.hpp"
#include "run/acquire.hpp"

namespace pgsolo::run {

/// For obstacles that aren't empty.
Blocked blocked_by(const Obstacles& obstacles, const Request& request, WallTime now);

Blocked blocked_by(const pg::Locker& locker, const Request& request);

}  // namespace pgsolo::run
