#pragma once

#include <string>

#include "os/signals.hpp"
#include "pg/target.hpp"

namespace pgsolo::cli {

/// Has the target get its password from a `--password-command`, unless that is empty.
void use_password_command(pg::Target& target, const std::string& script,
                          const os::InheritedSignals& inherited);

}  // namespace pgsolo::cli
