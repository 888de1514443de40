#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/failure.hpp"

namespace pgsolo {

enum class Outcome { succeeded, failed, timed_out, stopped, lost };

/// In the order of `Outcome`. These words stand in the ledger and in JSON.
inline constexpr std::array<std::string_view, 5> outcome_names{"succeeded", "failed", "timed_out",
                                                               "stopped", "lost"};

inline std::string_view name_of(Outcome outcome) {
  return outcome_names.at(static_cast<std::size_t>(outcome));
}

/// How a run ended, as the ledger records it.
struct Result {
  Outcome outcome = Outcome::lost;
  /// The command's own code, or 128 plus the signal. Empty if nobody saw it end.
  std::optional<int> exit_code;
  std::optional<int> signal;
  /// False if the command never began, in which case no attempt is used up.
  bool began = true;

  /// Whether it goes into the history. A failed exec does, though it uses no attempt.
  [[nodiscard]] bool shown() const { return began || outcome == Outcome::failed; }
};

/// What `pgsolo run` exits with.
inline int exit_code_for(const Result& result) {
  if (result.outcome == Outcome::timed_out) return exit_code::timed_out;
  if (result.outcome == Outcome::lost || result.outcome == Outcome::stopped)
    return exit_code::stopped;
  return result.exit_code.value_or(exit_code::internal);
}

}  // namespace pgsolo
