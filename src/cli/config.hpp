#pragma once

#include <string>
#include <string_view>

#include "cli/options.hpp"

namespace pgsolo::cli {

/// Reads lines of `option = value`. Throws BadInput with the line's number, and never its value.
Options parse_config(std::string_view bytes, const std::string& path);

/// Completes the command line's options from the environment, and then from the config file.
/// Returns a warning about the file, or nothing.
std::string add_host_options(Options& options);

/// Sets `--pooled` if the database's URL asks for it, and nothing else has a say.
void add_url_options(Options& options);

}  // namespace pgsolo::cli
