// A schedule as text, which is the same for a scenario that a person wrote and one that a seed
// made. README.md has the language.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/launcher.hpp"

namespace pgsolo::sim {

/// One line: a time, a verb, and words.
struct Step {
  Time time{0};
  std::string verb;
  std::vector<std::string> words;

  [[nodiscard]] bool has(std::string_view word) const { return contains(words, word); }

  /// What follows `name=`.
  [[nodiscard]] std::optional<std::string> value(std::string_view name) const;
  [[nodiscard]] Duration duration(std::string_view name, Duration otherwise = {}) const;
  [[nodiscard]] std::int64_t number(std::string_view name, std::int64_t otherwise = 0) const;
};

/// Throws BadInput.
std::vector<Step> parse_script(const std::string& text);

/// Reads `TASK OPTION...`, and after each `+` a run that is nested in that one.
Job parse_job(const std::string& verb, const std::vector<std::string>& words);

/// A few launchers of one or two kinds, and a few kinds of fault.
std::string random_script(std::uint64_t seed);

}  // namespace pgsolo::sim
