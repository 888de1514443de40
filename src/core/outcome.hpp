#pragma once

#include <array>
#include <optional>
#include <string_view>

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

}  // namespace pgsolo
