#pragma once

#include <string>

#include "pg/target.hpp"
#include "report/log.hpp"
#include "web/endpoint.hpp"
#include "web/gate.hpp"
#include "web/settings.hpp"

namespace pgsolo::web {

struct Serving {
  pg::Target target;
  Endpoint endpoint;
  Gate gate;
  Settings settings;
  /// What a proxy leaves in front of each path, with no slash at its ends.
  std::string path_prefix;
};

/// Serves until TERM, INT, QUIT or HUP.
void serve(const Serving& serving, report::Log& log);

}  // namespace pgsolo::web
