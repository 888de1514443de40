// When a launcher dies, its guard ends the command and then becomes this step, which tells the
// ledger. That spares the next waiter the bound. If the step fails, the bound still applies.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/names.hpp"
#include "core/outcome.hpp"
#include "os/signals.hpp"

namespace pgsolo::cli {

/// The first argument that selects the step. It is no part of the interface.
inline constexpr std::string_view orphan_step = "--record-orphan";

/// Returns only if the exec fails.
void exec_orphan_step(const std::string& database, const std::string& password_command,
                      const RunId& run, Token started, const Result& result);

int run_orphan_step(const std::vector<std::string>& arguments,
                    const os::InheritedSignals& inherited);

}  // namespace pgsolo::cli
