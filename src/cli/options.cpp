#include "cli/options.hpp"

#include "cli/catalog.hpp"
#include "core/duration.hpp"

namespace pgsolo::cli {

void Options::add(const std::string& name, const std::string& value, const std::string& origin) {
  std::vector<Setting>& settings = settings_[name];
  if (!settings.empty() && find_option(name)->takes != Takes::values &&
      settings.front().value != value) {
    throw BadInput(fmt::format("{} is given twice, with different values; keep one", origin));
  }
  settings.push_back({value, origin});
}

void Options::fall_back_on(const Options& weaker) {
  for (const auto& [name, settings] : weaker.settings_) {
    const bool overruled =
        (name == "quiet" && has("verbose")) || (name == "verbose" && has("quiet"));
    if (overruled || (has(name) && name != "mute")) continue;
    std::vector<Setting>& own = settings_[name];
    own.insert(own.end(), settings.begin(), settings.end());
  }
}

std::vector<std::string> Options::list(const std::string& name) const {
  return read_all(name, [](const std::string& value) { return value; });
}

std::optional<std::string> Options::text(const std::string& name) const {
  return read(name, [](const std::string& value) { return value; });
}

bool Options::flag(const std::string& name) const {
  const auto parse = [](const std::string& value) {
    const std::string word = lowercase(value);
    if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
    if (word == "false" || word == "no" || word == "off" || word == "0") return false;
    throw BadInput(fmt::format("{} is neither true nor false", in_quotes(value)));
  };
  return read(name, parse).value_or(false);
}

std::optional<Duration> Options::duration(const std::string& name, Duration least,
                                          Duration most) const {
  return read(name, [least, most](const std::string& value) {
    const Duration parsed = parse_duration(value);
    if (parsed < least)
      throw BadInput(fmt::format("{} is too short; it must be at least {}", in_quotes(value),
                                 format_duration(least)));
    if (parsed > most)
      throw BadInput(fmt::format("{} is too long; it can be at most {}", in_quotes(value),
                                 format_duration(most)));
    return parsed;
  });
}

std::optional<std::int64_t> Options::integer(const std::string& name, std::int64_t least,
                                             std::int64_t most) const {
  return read(name, [least, most](const std::string& value) {
    const std::optional<std::int64_t> parsed = parse_integer(value);
    if (!parsed || *parsed < least || *parsed > most)
      throw BadInput(
          fmt::format("{} is not a whole number from {} to {}", in_quotes(value), least, most));
    return *parsed;
  });
}

std::string Options::choice(const std::string& name) const {
  const std::vector<std::string> choices = split(find_option(name)->value, '|');
  const auto parse = [&choices](const std::string& value) {
    if (!contains(choices, lowercase(value)))
      throw BadInput(fmt::format("{} is not one of {}", in_quotes(value), join(choices, ", ")));
    return lowercase(value);
  };
  return read(name, parse).value_or(choices.front());
}

std::string suggestion(std::string_view word, const std::vector<std::string>& known,
                       std::string_view prefix) {
  const std::optional<std::string> near = closest(word, known);
  return near ? fmt::format("; did you mean {}{}?", prefix, *near) : "";
}

}  // namespace pgsolo::cli
