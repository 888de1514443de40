#pragma once

#include "run/launcher.hpp"
#include "service/setting.hpp"

namespace pgsolo::workers {

/// Stands by for ever, and runs the command while it leads. With `restart`, it stands by again when
/// the command ends. Returns the exit code.
int lead(const service::Setting& setting, protocol::Request request, run::Job job, bool restart);

}  // namespace pgsolo::workers
