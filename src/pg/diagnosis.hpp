// The checks of `pgsolo doctor`. They change nothing, and leave nothing behind on a pooler.
#pragma once

#include <string>
#include <vector>

#include "pg/session.hpp"

namespace pgsolo::pg {

enum class Severity { ok, warning, error };

std::string_view name_of(Severity severity);

struct Finding {
  std::string id;
  Severity severity = Severity::ok;
  std::string message;
  /// Empty if there is nothing to do.
  std::string fix;
};

/// `pooled` says that runs will use `--pooled`.
std::vector<Finding> diagnose(Session& session, bool pooled);

}  // namespace pgsolo::pg
