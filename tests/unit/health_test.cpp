#include "calendar/timetable.hpp"
#include "calendar/zone.hpp"
#include "health/judge.hpp"
#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

/// The health of a task in Berlin that last started at `start`, seen at `now`.
std::string health_at(Expectation::Kind kind, const std::string& expression,
                      const std::string& start, const std::string& now,
                      const std::string& key = "") {
  const calendar::Zone berlin = calendar::Zone::named("Europe/Berlin");
  health::TaskFacts task{.name = "t"};
  task.runs.push_back({.started_at = berlin.parse(start), .outcome = "succeeded", .once = key});
  task.schedules.push_back({{kind, expression, "Europe/Berlin"}});
  return std::string(name_of(health::assess({berlin.parse(now), {task}}).tasks.at(0).health));
}

constexpr auto firings = Expectation::Kind::firings;
constexpr auto periods = Expectation::Kind::periods;

TEST(Timetable, AFiringIsMissedOnceItIsLate) {
  EXPECT_EQ(health_at(firings, "30 2 * * *", "2027-01-01 02:30", "2027-01-02 02:35"), "ok");
  EXPECT_EQ(health_at(firings, "30 2 * * *", "2027-01-01 02:30", "2027-01-02 02:35:01"), "missed");
}

TEST(Timetable, APeriodIsMissedOnlyOnceItIsOver) {
  EXPECT_EQ(health_at(periods, "day", "2027-01-01 00:00", "2027-01-03 00:04"), "ok");
  EXPECT_EQ(health_at(periods, "day", "2027-01-01 22:00", "2027-01-03 00:06"), "missed");
}

TEST(Timetable, AHostThatFiresEarlyHasNotMissed) {
  EXPECT_EQ(health_at(firings, "30 2 * * *", "2027-01-01 02:29:50", "2027-01-01 12:00"), "ok");
  EXPECT_EQ(health_at(firings, "30 2 * * *", "2027-01-01 02:25", "2027-01-01 12:00"), "missed");
  EXPECT_EQ(health_at(firings, "30 2 * * *", "2027-01-01 02:25", "2027-01-01 12:00",
                      "2027-01-01T01:30:00Z"),
            "ok");
  EXPECT_EQ(health_at(periods, "day", "2026-12-31 23:59:50", "2027-01-02 12:00"), "ok");
}

TEST(Timetable, AClockChangeIsNoMiss) {
  EXPECT_EQ(health_at(firings, "30 2 * * *", "2027-03-27 02:30", "2027-03-28 03:04"), "ok");
  EXPECT_EQ(health_at(firings, "30 2 * * *", "2027-03-28 03:00", "2027-03-29 02:00"), "ok");
  EXPECT_EQ(health_at(firings, "30 2 * * *", "2027-10-31T02:30+02:00", "2027-11-01 02:00"), "ok");
  EXPECT_EQ(health_at(periods, "day", "2027-10-30 00:00", "2027-10-31 23:59"), "ok");
}

TEST(Timetable, OtherSpellingsAgreeAndOtherZonesDoNot) {
  const auto agree = [](const Expectation& one, const Expectation& other) {
    return calendar::Timetable(one).agrees_with(calendar::Timetable(other),
                                                calendar::Zone::utc().parse("2027-01-01"));
  };
  EXPECT_TRUE(agree({firings, "@daily", "UTC"}, {firings, "0 0 * * *", "Etc/UTC"}));
  EXPECT_FALSE(agree({firings, "0 0 * * *", "UTC"}, {firings, "0 0 * * 1-6", "UTC"}));
  EXPECT_FALSE(agree({firings, "* * * * *", "UTC"}, {firings, "* * * * *", "Europe/London"}));
}

TEST(Timetable, AZonesRuleCountsWhereItsNameLies) {
  for (const char* name :
       {"Asia/Shanghai", "Asia/Kathmandu", "America/Sao_Paulo", "America/St_Johns", "Europe/Berlin",
        "Europe/Dublin", "Australia/Lord_Howe"}) {
    const std::string rule = calendar::Zone::named(name).rule();
    for (const char* recorded : {"Etc/UTC", "Mars/Olympus", name}) {
      const calendar::Timetable timetable(
          {.kind = firings, .expression = "30 2 * * *", .zone = recorded, .zone_rule = rule});
      EXPECT_TRUE(timetable.agrees_with(calendar::Timetable({firings, "30 2 * * *", name}),
                                        calendar::Zone::utc().parse("2027-01-01")))
          << rule << " as " << recorded;
    }
  }
  EXPECT_THROW(calendar::Zone::recorded("Mars/Olympus", "<no rule"), BadInput);
}

}  // namespace
}  // namespace pgsolo::test
