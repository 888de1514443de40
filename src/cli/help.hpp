#pragma once

#include <string>

#include "cli/catalog.hpp"

namespace pgsolo::cli {

std::string general_help();
std::string command_help(const CommandSpec& command);

}  // namespace pgsolo::cli
