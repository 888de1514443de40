#pragma once

#include "os/signals.hpp"
#include "pg/target.hpp"
#include "report/log.hpp"

namespace pgsolo::service {

/// What a service gets from the command line, besides its jobs.
struct Setting {
  pg::Target target;
  report::Log& log;
  const os::InheritedSignals& inherited;
};

}  // namespace pgsolo::service
