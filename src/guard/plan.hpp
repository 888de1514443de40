#pragma once

#include <functional>
#include <optional>

#include "core/names.hpp"
#include "core/outcome.hpp"
#include "guard/lifecycle.hpp"
#include "os/spawn.hpp"

namespace pgsolo::guard {

/// All that a guard knows, fixed when it is forked.
struct Plan {
  os::Command command;
  /// The launcher's descriptors that the guard must close.
  std::vector<int> private_fds;
  Rules rules;
  /// Whether exit 0 is a success only once the launcher has passed the command's output on.
  bool needs_delivery = false;
  /// Called in the guard when the launcher has died with a run unsettled, once the tree is gone.
  std::function<void(const RunId&, Token started, const Result&)> on_orphaned;
};

/// What differs from one run of a plan to the next.
struct Start {
  Instant deadline = never;
  /// That of the lease which the command runs under.
  Token token = Token::none;
  std::vector<std::string> variables;
};

}  // namespace pgsolo::guard
