#pragma once

#include <functional>
#include <optional>

#include "core/names.hpp"
#include "core/outcome.hpp"
#include "os/spawn.hpp"

namespace pgsolo::guard {

/// What to do with processes that are still there when the command exits.
enum class Leftovers {
  stop,  ///< end them, except daemons in a session of their own
  wait,
  keep,
};

/// All that a guard knows, fixed when it is forked.
struct Plan {
  os::Command command;
  /// The launcher's descriptors that the guard must close.
  std::vector<int> private_fds;
  Duration grace{0};
  std::optional<Duration> timeout;
  Leftovers leftovers = Leftovers::stop;
  /// False gives up the promise: once it has started, the command has no deadline.
  bool stop_when_lost = true;
  /// Called in the guard when the launcher has died with a run unsettled, once the tree is gone.
  std::function<void(const RunId&, Token started, const Result&)> on_orphaned;
};

/// What differs from one run of a plan to the next.
struct Start {
  Instant deadline = never;
  /// That of the lease which the command runs under.
  Token token = Token::none;
  std::vector<std::string> variables;
  /// An enclosing run's bound covers it, which leaves it no grace once its launcher is dead.
  bool joined = false;
};

}  // namespace pgsolo::guard
