#include "core/duration.hpp"

#include <algorithm>
#include <array>

#include "core/failure.hpp"
#include "core/text.hpp"

namespace pgsolo {
namespace {

using namespace std::chrono_literals;

struct Unit {
  std::string_view suffix;
  Duration length;
};

constexpr std::array<Unit, 5> units{{{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};
constexpr std::string_view digits = "0123456789";

/// Each may also have an s at its end.
constexpr auto long_units = std::to_array<Unit>({{"w", 168h},
                                                 {"wk", 168h},
                                                 {"week", 168h},
                                                 {"day", 24h},
                                                 {"hr", 1h},
                                                 {"hour", 1h},
                                                 {"min", 1min},
                                                 {"minute", 1min},
                                                 {"sec", 1s},
                                                 {"second", 1s},
                                                 {"msec", 1ms},
                                                 {"milli", 1ms},
                                                 {"millisecond", 1ms}});

std::optional<Duration> unit_named(const std::string& word) {
  for (const Unit& unit : units) {
    if (word == unit.suffix) return unit.length;
  }
  for (const Unit& unit : long_units) {
    if (word == unit.suffix || word == fmt::format("{}s", unit.suffix)) return unit.length;
  }
  return std::nullopt;
}

std::string_view take_while(std::string_view& text, std::string_view allowed) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(allowed));
  text.remove_prefix(taken.size());
  return taken;
}

void refuse_if_ambiguous(std::string_view given) {
  const std::string_view text = trim(given);
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string_view rest = trim(text.substr(number.size()));
  if (number.empty()) return;
  if (rest == "M" || (rest.starts_with('M') && rest.find_first_of(" 0123456789") == 1)) {
    throw BadInput(
        fmt::format("{} could mean minutes or months; write {}m, or for a month 30d or --per month",
                    in_quotes(given), number));
  }
  if (rest.starts_with(':') && parse_integer(rest.substr(1)))
    throw BadInput(fmt::format("{0} could mean {1}h{2}m or {1}m{2}s; write the one that you mean",
                               in_quotes(given), number, rest.substr(1)));
  if (lowercase(rest).starts_with("mo") || lowercase(rest).starts_with('y'))
    throw BadInput(fmt::format("{} has no fixed length; write days, as in 30d", in_quotes(given)));
}

Duration fraction_of(Duration unit, std::string_view decimals) {
  Duration part{0};
  for (auto digit = decimals.rbegin(); digit != decimals.rend(); ++digit) {
    part = (part + unit * (*digit - '0')) / 10;
  }
  return part;
}

}  // namespace

Duration parse_duration(std::string_view text) {
  const auto malformed = [text] {
    return BadInput(fmt::format("{} is not a duration; write one like 500ms, 1.5s, 5m, 1h30m or 2d",
                                in_quotes(text)));
  };
  const auto too_long = [text] {
    return BadInput(fmt::format("{} is too long; the longest duration is {}", in_quotes(text),
                                format_duration(longest_duration)));
  };
  refuse_if_ambiguous(text);
  const std::string lower = lowercase(trim(text));
  std::string_view rest = lower;
  Duration total{0};
  Duration previous = Duration::max();
  do {
    const std::string_view whole = take_while(rest, digits);
    std::string_view decimals;
    if (rest.starts_with('.')) {
      rest.remove_prefix(1);
      decimals = take_while(rest, digits);
      if (decimals.empty()) throw malformed();
    }
    rest = trim(rest);
    std::string suffix(take_while(rest, "abcdefghijklmnopqrstuvwxyz"));
    rest = trim(rest);
    if (suffix.empty() && previous == Duration::max() && rest.empty()) suffix = "s";
    const Duration unit = unit_named(suffix).value_or(previous);
    if ((whole.empty() && decimals.empty()) || unit >= previous) throw malformed();
    const std::optional<std::int64_t> count = whole.empty() ? 0 : parse_integer(whole);
    if (!count || *count > longest_duration / unit) throw too_long();
    total += *count * unit + fraction_of(unit, decimals);
    previous = unit;
  } while (!rest.empty());
  if (total > longest_duration) throw too_long();
  return total;
}

std::string format_duration(Duration duration) {
  std::string text;
  for (const Unit& unit : units) {
    if (duration >= unit.length) text += fmt::format("{}{}", duration / unit.length, unit.suffix);
    duration %= unit.length;
  }
  return text.empty() ? "0s" : text;
}

std::string format_age(Duration age) {
  if (age < 1s) return format_duration(std::max(age, Duration{0}));
  if (age < 10s) return fmt::format("{}.{}s", age / 1s, age % 1s / 100ms);
  Duration step = 24h;
  if (age < 240h) step = 1h;
  if (age < 10h) step = 1min;
  if (age < 10min) step = 1s;
  return format_duration(age - age % step);
}

}  // namespace pgsolo
