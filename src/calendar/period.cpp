#include "calendar/period.hpp"

#include <algorithm>
#include <array>

#include "core/duration.hpp"
#include "core/failure.hpp"
#include "core/text.hpp"

namespace pgsolo::calendar {

using namespace std::chrono;

namespace {

constexpr auto named_periods = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"minute minutely", "1m"},
     {"hour hourly", "1h"},
     {"day daily", "1d"},
     {"week weekly 1w 1wk 1week", "0 0 * * mon"},
     {"month monthly 1mo 1month", "0 0 1 * *"},
     {"quarter quarterly", "0 0 1 */3 *"},
     {"year yearly annually 1y 1year", "0 0 1 1 *"}});

LocalSeconds round_down(LocalSeconds local, seconds length) {
  return local - (local - floor<days>(local)) % length;
}

}  // namespace

Period Period::parse(std::string_view text) {
  std::string word = lowercase(trim(text));
  if (word == "biweekly" || word == "bimonthly") {
    throw BadInput(
        fmt::format("{0} could mean twice a {1} or every second {1}; write a cron expression",
                    in_quotes(text), word.substr(2, word.size() - 4)));
  }
  for (const auto& [names, meaning] : named_periods) {
    if (contains(split(names, ' '), replace_all(word, " ", ""))) word = meaning;
  }
  // The letter case of an M matters.
  const std::string_view spelt = word == lowercase(trim(text)) ? text : word;
  Period period;
  const bool has_blank = word.find_first_of(" \t") != std::string::npos;
  const bool spells_duration = word.find_first_of("*?,/") == std::string::npos &&
                               word.find_first_of("dhms") != std::string::npos &&
                               split(word, ' ').size() < 5;
  if (word.starts_with('@') || (has_blank && !spells_duration)) {
    period.firings_ = Expression::parse(spelt, false);
    return period;
  }
  const std::string advice =
      "; use minute, hour, day, week, month, a duration such as 15m or 6h, or a cron expression";
  if (word.find_first_of("0123456789") != 0)
    throw BadInput(fmt::format("{} is not a period{}", in_quotes(text), advice));
  const Duration length = parse_duration(spelt);
  if (length < 1s || length % 1s != 0s || 24h % length != 0s) {
    throw BadInput(fmt::format("{} doesn't divide a day into spans of whole seconds{}",
                               in_quotes(text), advice));
  }
  period.length_ = floor<seconds>(length);
  return period;
}

Span Period::containing(Seconds time, const Zone& zone) const {
  if (firings_) return {firings_->latest(time, zone), firings_->next(time, zone)};
  if (length_ <= 1h) return short_span(time, zone);
  LocalSeconds start = round_down(zone.to_local(time), length_);
  // After the clock is set back, it reads a span that is already over.
  while (zone.first_reaching(start + length_) <= time) start += length_;
  return {zone.first_reaching(start), zone.first_reaching(start + length_)};
}

/// A span starts whenever the clock reads a multiple of the length. A change by half an hour can
/// make one longer or shorter.
Span Period::short_span(Seconds time, const Zone& zone) const {
  const auto into_span = [&](Seconds moment) {
    return zone.to_local(moment) - round_down(zone.to_local(moment), length_);
  };
  Seconds start = time - into_span(time);
  if (const std::optional<Seconds> change = zone.next_change(start, time))
    start = *change - 1s - into_span(*change - 1s);
  Seconds end = time + length_ - into_span(time);
  if (const std::optional<Seconds> change = zone.next_change(time, end))
    end = *change + (length_ - into_span(*change)) % length_;
  return {start, end};
}

Span Period::meant_at(WallTime now, const Zone& zone) const {
  const Span current = containing(floor<seconds>(now), zone);
  const Duration length = firings_ ? current.end - current.start : length_;
  return now + earliness(length) < current.end ? current : containing(current.end, zone);
}

}  // namespace pgsolo::calendar
