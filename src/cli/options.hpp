#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/failure.hpp"
#include "core/text.hpp"
#include "core/time.hpp"

namespace pgsolo::cli {

/// The options' values as text, each with where it came from, so that an error can point there.
/// All readers throw BadInput.
class Options {
 public:
  /// Throws if an option that takes one value is given two that differ.
  void add(const std::string& name, const std::string& value, const std::string& origin);

  /// Takes the options that aren't set here from a source of lower rank. Mutes add up.
  void fall_back_on(const Options& weaker);

  [[nodiscard]] bool has(const std::string& name) const { return settings_.contains(name); }
  [[nodiscard]] std::vector<std::string> list(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  [[nodiscard]] bool flag(const std::string& name) const;
  [[nodiscard]] std::optional<Duration> duration(const std::string& name,
                                                 Duration least = Duration{0},
                                                 Duration most = Duration::max()) const;
  [[nodiscard]] std::optional<std::int64_t> integer(const std::string& name, std::int64_t least,
                                                    std::int64_t most) const;

  /// One of the words that the catalog lists for it. The first is the default.
  [[nodiscard]] std::string choice(const std::string& name) const;

  /// Every value of the option, through a reader that throws BadInput.
  template <typename Reader>
  auto read_all(const std::string& name, const Reader& reader) const {
    std::vector<decltype(reader(std::string()))> values;
    const auto found = settings_.find(name);
    if (found == settings_.end()) return values;
    for (const Setting& setting : found->second) {
      try {
        values.push_back(reader(setting.value));
      } catch (const BadInput& error) {
        throw BadInput(fmt::format("{}: {}", setting.origin, error.what()));
      }
    }
    return values;
  }

  template <typename Reader>
  auto read(const std::string& name, const Reader& reader) const {
    const auto values = read_all(name, reader);
    return values.empty() ? std::nullopt : std::optional(values.front());
  }

 private:
  struct Setting {
    std::string value;
    std::string origin;
  };
  std::map<std::string, std::vector<Setting>> settings_;
};

/// "; did you mean X?", or nothing.
std::string suggestion(std::string_view word, const std::vector<std::string>& known,
                       std::string_view prefix = "");

}  // namespace pgsolo::cli
