// The findings of `pgsolo doctor`.
#pragma once

#include <string>
#include <vector>

#include "store/checkup.hpp"

namespace pgsolo::report {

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
std::vector<Finding> diagnose(const store::Checkup& checkup, bool pooled);

}  // namespace pgsolo::report
