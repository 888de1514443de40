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

std::string_view take_while(std::string_view& text, std::string_view allowed) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(allowed));
  text.remove_prefix(taken.size());
  return taken;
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
  std::string_view rest = text;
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
    std::string_view suffix = take_while(rest, "dhms");
    if (suffix.empty() && previous == Duration::max() && rest.empty()) suffix = "s";
    const auto* unit = std::find_if(units.begin(), units.end(),
                                    [suffix](const Unit& known) { return known.suffix == suffix; });
    if ((whole.empty() && decimals.empty()) || unit == units.end() || unit->length >= previous) {
      throw malformed();
    }
    const std::optional<std::int64_t> count = whole.empty() ? 0 : parse_integer(whole);
    if (!count || *count > longest_duration / unit->length) throw too_long();
    total += *count * unit->length + fraction_of(unit->length, decimals);
    previous = unit->length;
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
