#pragma once

#include <optional>
#include <string>

#include "os/signals.hpp"

namespace pgsolo::os {

struct ScriptResult {
  /// As a shell shows it. Empty if the time ran out.
  std::optional<int> code;
  /// The first 64 KiB of each.
  std::string out;
  std::string err;
};

/// Runs a helper with `sh -c` and no input, and kills its process group at the timeout. It doesn't
/// wait for a daemon that the helper leaves.
ScriptResult run_script(const std::string& script, const InheritedSignals& inherited,
                        Duration timeout);

}  // namespace pgsolo::os
