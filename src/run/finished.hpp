#pragma once

#include <string>

#include "guard/messages.hpp"
#include "guard/plan.hpp"
#include "protocol/request.hpp"

namespace pgsolo::run {

/// A command that was granted its lease, and is over.
struct Finished {
  protocol::Grant grant;
  guard::Ending ending;
  Result result;
  Duration duration{0};
  /// Why it didn't start, was stopped, or has failed though it exited 0. Otherwise it is empty.
  std::string trouble;

  /// What `--capture` has kept.
  std::string output;

  /// Whether it is a leader that was told to end. It has not failed, whatever its exit code.
  bool handed_over = false;

  /// What the launcher exits with.
  [[nodiscard]] int exit_code() const {
    return exit_code_for(handed_over ? guard::result_of(ending) : result);
  }
};

/// "failed with exit 3 after 2.1s".
std::string describe(const Finished& finished);

/// For `Finished::trouble`. `loss` is why the lease was lost, and `stopper` who asked for a stop.
std::string explain(const guard::Ending& ending, const guard::Plan& plan, const std::string& loss,
                    const std::string& stopper);

}  // namespace pgsolo::run
