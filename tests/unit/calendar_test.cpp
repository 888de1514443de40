#include <gtest/gtest.h>

#include <random>
#include <set>

#include "calendar/period.hpp"
#include "core/failure.hpp"
#include "core/text.hpp"

namespace pgsolo::calendar {
namespace {

using namespace std::chrono;

/// They change at night, at midnight, by half an hour, by two hours, and by a whole day.
constexpr std::array zones{"Europe/Berlin",    "America/New_York",    "America/Havana",
                           "America/Santiago", "Australia/Lord_Howe", "Antarctica/Troll",
                           "Pacific/Apia"};

/// A clock change between 2011 and 2050.
Seconds some_change(std::mt19937_64& random, const Zone& zone) {
  for (;;) {
    const Seconds from =
        sys_days{2011y / 1 / 1} + days{random() % (random() % 2 == 0 ? 365 : 39 * 365)};
    if (const std::optional<Seconds> change = zone.next_change(from, from + days{300}))
      return *change;
  }
}

std::string next(const std::string& expression, const std::string& zone_name,
                 const std::string& after) {
  const Zone zone = Zone::named(zone_name);
  return zone.format(Expression::parse(expression, split(expression, ' ').size() == 6)
                         .next(zone.parse(after), zone));
}

TEST(Expressions, FireAsDebiansCronDoes) {
  // 2025-03-03 is a Monday.
  const std::vector<std::pair<std::string, std::string>> cases{
      {"5/15 * * * *", "03-03T10:05:00"},      {"10-50/20,7 11 * * *", "03-03T11:07:00"},
      {"0 0 * * 7", "03-09T00:00:00"},         {"0 0 * * sUn", "03-09T00:00:00"},
      {"0 0 * * Fri-Sun", "03-07T00:00:00"},   {"0 0 1 September *", "09-01T00:00:00"},
      {"0 0 20 * thursday", "03-06T00:00:00"}, {"0 0 */10 * fri", "03-21T00:00:00"},
      {"0 0 31 4,5 *", "05-31T00:00:00"},      {"@weekly", "03-09T00:00:00"},
      {"@Hourly", "03-03T11:00:00"},           {"*/20 * * * * *", "03-03T10:00:20"},
      {"0\t12  * *\t*", "03-03T12:00:00"}};
  for (const auto& [expression, firing] : cases)
    EXPECT_EQ(next(expression, "UTC", "2025-03-03 10:00"), fmt::format("2025-{}+00:00", firing))
        << expression;
  EXPECT_EQ(next("0 0 29 2 *", "UTC", "2096-03-01"), "2104-02-29T00:00:00+00:00");
}

TEST(Expressions, AtAFixedTimeFireOnceAtAClockChange) {
  EXPECT_EQ(next("30 2 * * *", "Europe/Berlin", "2025-03-30 00:00"), "2025-03-30T03:00:00+02:00");
  EXPECT_EQ(next("30 2 * * *", "Europe/Berlin", "2025-10-26T02:30:00+02:00"),
            "2025-10-27T02:30:00+01:00");
  EXPECT_EQ(next("30 * * * *", "Europe/Berlin", "2025-10-26T02:30:00+02:00"),
            "2025-10-26T02:30:00+01:00");
}

TEST(Expressions, NameTheFieldAtFault) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"60 * * * *", "minute"},
      {"* 24 * * *", "hour"},
      {"* * 0 * *", "day-of-month"},
      {"* * * foo *", "bad month"},
      {"* * * * 8", "day-of-week"},
      {"*/0 * * * *", "step"},
      {"1, * * * *", "minute"},
      {"* 22-2 * * *", "22-23,0-2"},
      {"* * * *", "day-of-week field is missing"},
      {"* * * * * *", "--seconds"},
      {"0 0 31 2,4 *", "never fires"},
      {"@reboot", "@reboot"},
      {"@often", "@hourly"},
      {"", "missing"}};
  for (const auto& [text, cause] : cases) {
    try {
      Expression::parse(text, false);
      ADD_FAILURE() << text;
    } catch (const BadInput& error) {
      EXPECT_TRUE(contains(error.what(), cause)) << error.what();
    }
  }
}

/// A field's text, and the values that it stands for, made without the parser.
struct RandomField {
  RandomField(std::mt19937_64& random, long low, long high) {
    const long kind = static_cast<long>(random() % 4);
    const auto any = [&] {
      return low + static_cast<long>(random() % std::min<unsigned long>(
                                                    high - low + 1, random() % 2 == 0 ? 4 : 60));
    };
    const long step = kind == 1 ? 1 + static_cast<long>(random() % 20) : 1;
    const long first = kind < 2 ? low : any();
    const long last = kind < 2 ? high : std::max(first, any());
    for (long value = first; value <= last; value += step) values.insert(value);
    text = kind < 2 ? fmt::format("*/{}", step) : fmt::format("{}-{}", first, last);
    if (kind == 3) text += fmt::format(",{}", *values.insert(any()).first);
  }
  [[nodiscard]] bool starred() const { return text.starts_with('*'); }
  std::string text;
  std::set<long> values;
};

TEST(Expressions, AgreeWithAScanOfEveryMinuteAcrossClockChanges) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 150; ++round) {
    const Zone zone = Zone::named(zones.at(random() % zones.size()));
    const RandomField minute(random, 0, 59);
    const RandomField hour(random, 0, 23);
    const RandomField date(random, 1, 31);
    const RandomField day(random, 0, 6);
    const auto matches = [&](LocalSeconds time) {
      const local_days today = floor<days>(time);
      const bool by_date = date.values.contains(static_cast<unsigned>(year_month_day{today}.day()));
      const bool by_day = day.values.contains(weekday{today}.c_encoding());
      return minute.values.contains((time - today) / 1min % 60) &&
             hour.values.contains((time - today) / 1h) &&
             (date.starred() || day.starred() ? by_date && by_day : by_date || by_day);
    };
    const std::string text = join({minute.text, hour.text, date.text, "*", day.text}, " ");
    const Expression expression = Expression::parse(text, false);
    const Seconds change = some_change(random, zone);
    Seconds expected = expression.next(change - 26h, zone);
    // A fixed time fires when the clock first gets to it, or past it.
    LocalSeconds highest = zone.to_local(change - 26h);
    for (Seconds time = change - 26h + 1min; time < change + 26h; time += 1min) {
      bool fires = (minute.starred() || hour.starred()) && matches(zone.to_local(time));
      while (!minute.starred() && !hour.starred() && highest < zone.to_local(time))
        fires = matches(highest += 1min) || fires;
      ASSERT_EQ(fires, time == expected) << text << " at " << zone.format(time);
      if (!fires) continue;
      expected = expression.next(time, zone);
      if (random() % 16 == 0) {
        ASSERT_EQ(expression.latest(expected - 1s, zone), time) << text;
      }
    }
  }
}

TEST(Periods, TileTimeAcrossClockChanges) {
  std::mt19937_64 random(3);
  constexpr std::array periods{"minute", "15m", "20m", "45m",  "hour",  "90m",
                               "2h",     "6h",  "day", "week", "month", "30 2 * * *"};
  for (int round = 0; round < 1500; ++round) {
    const Zone zone = Zone::named(zones.at(random() % zones.size()));
    const char* text = periods.at(random() % periods.size());
    const Period period = Period::parse(text);
    const seconds reach = random() % 2 == 0 ? 2h : 30h;
    const Seconds time = some_change(random, zone) - reach + seconds{random() % (2 * reach / 1s)};
    SCOPED_TRACE(fmt::format("{} at {}", text, zone.format(time)));
    const Span span = period.containing(time, zone);
    ASSERT_TRUE(span.start <= time && time < span.end);
    ASSERT_EQ(period.containing(span.start, zone), span);
    ASSERT_EQ(period.containing(span.end - 1s, zone), span);
    ASSERT_EQ(period.containing(span.end, zone).start, span.end);
  }
}

TEST(Periods, GiveEachLocalDayOneSpanAndEachRealHourOne) {
  for (const char* name : {"Europe/Berlin", "America/Havana", "America/Santiago"}) {
    const Zone zone = Zone::named(name);
    const auto spans_in_2025 = [&zone](const char* text) {
      int count = 0;
      for (Seconds time = zone.parse("2025-01-01"); time < zone.parse("2026-01-01"); ++count)
        time = Period::parse(text).containing(time, zone).end;
      return count;
    };
    EXPECT_EQ((std::vector{spans_in_2025("day"), spans_in_2025("6h"), spans_in_2025("hour"),
                           spans_in_2025("month")}),
              (std::vector{365, 1460, 8760, 12}));
  }
}

TEST(Periods, LookAheadForAHostThatFiresEarly) {
  const auto key = [](const char* period, const char* now) {
    return format_utc(Period::parse(period).meant_at(Zone::utc().parse(now), Zone::utc()).start);
  };
  EXPECT_EQ(key("day", "2025-03-03 23:59:29"), "2025-03-03T00:00:00Z");
  EXPECT_EQ(key("day", "2025-03-03 23:59:30"), "2025-03-04T00:00:00Z");
  EXPECT_EQ(key("minute", "2025-03-03 10:00:49"), "2025-03-03T10:00:00Z");
  EXPECT_EQ(key("minute", "2025-03-03 10:00:50"), "2025-03-03T10:01:00Z");
  EXPECT_EQ(key("week", "2025-03-09 12:00"), "2025-03-03T00:00:00Z");
  EXPECT_EQ(key("30 2 * * *", "2025-03-09 01:00"), "2025-03-08T02:30:00Z");
}

}  // namespace
}  // namespace pgsolo::calendar
