#pragma once

#include <functional>
#include <optional>
#include <string>

#include "os/spawn.hpp"

namespace pgsolo::os {

/// A short program that pgsolo runs beside its work, such as a hook or curl.
struct Helper {
  /// Of its streams, those at -1 read `input` or are collected.
  Command command;
  std::string input;
  Duration timeout{0};
  /// Asked now and then, if it is set.
  std::function<bool()> give_up;
};

struct HelperResult {
  /// As a shell shows it. Empty if it was killed, at the timeout or on giving up.
  std::optional<int> code;
  /// The first 64 KiB of each.
  std::string out;
  std::string err;
  /// Its process, if KILL has not ended that.
  std::optional<pid_t> survivor;

  /// "failed with exit 3: no such user", or "did not end within 30s". Empty for a success.
  [[nodiscard]] std::string problem(Duration timeout) const;
};

/// Kills its process group at the timeout. It doesn't wait for a daemon that the helper leaves.
HelperResult run_helper(Helper helper, const InheritedSignals& inherited);

/// The program's path, from `PATH` or else from the further folders.
std::optional<std::string> find_program(const std::string& name,
                                        const std::string& further = "/usr/bin:/bin");

}  // namespace pgsolo::os
