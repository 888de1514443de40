#include "health/judge.hpp"

#include "calendar/zone.hpp"
#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

/// One task in March 2027. A time is written as "02 14:30", with the day first.
class Judge : public testing::Test {
 protected:
  using Kind = Expectation::Kind;

  static WallTime at(const std::string& time) {
    return calendar::Zone::utc().parse("2027-03-" + time);
  }

  health::Schedule& expect(Kind kind, const std::string& expression = "",
                           const std::string& since = "01 00:00") {
    health::Schedule& schedule =
        task.schedules.emplace_back(health::Schedule{{kind, expression, "UTC"}});
    schedule.since = schedule.seen_at = at(since);
    return schedule;
  }

  health::Run& ran(const std::string& start, const std::string& outcome, Duration took = 10s) {
    return task.runs.emplace_back(health::Run{
        .started_at = at(start), .ended_at = at(start) + took, .outcome = outcome, .host = "a"});
  }

  [[nodiscard]] std::string health_on(const std::string& time) const {
    const health::Fleet fleet = health::assess({at(time), {task}});
    return fleet.tasks.empty() ? "gone" : std::string(name_of(fleet.tasks.front().health));
  }

  health::TaskFacts task{.name = "t"};
};

TEST_F(Judge, OnlyASuccessEndsAMiss) {
  expect(Kind::firings, "0 2 * * *");
  ran("01 02:00", "succeeded");
  for (const char* outcome : {"running", "stopped", "failed"}) {
    task.runs.resize(1);
    ran("02 09:00", outcome);
    EXPECT_EQ(health_on("02 09:01"), "missed") << outcome;
  }
  ran("02 10:00", "succeeded");
  EXPECT_EQ(health_on("02 10:01"), "ok");
}

TEST_F(Judge, ARunThatIsOnTimeAndFailsIsNoMiss) {
  expect(Kind::firings, "0 2 * * *");
  ran("01 02:00", "failed");
  ran("02 02:04", "stopped");
  EXPECT_EQ(health_on("02 12:00"), "failing");
  ran("03 02:00", "needless");
  EXPECT_EQ(health_on("03 12:00"), "ok");
}

TEST_F(Judge, NothingIsMissedAmongRunsThatAreUnknown) {
  expect(Kind::firings, "0 2 * * *");
  ran("01 02:00", "succeeded");
  task.runs_known_from = ran("09 02:00", "failed").started_at;
  EXPECT_EQ(health_on("09 12:00"), "failing");
}

TEST_F(Judge, OfRunsSideBySideTheOneThatEndsLastDecides) {
  ran("01 02:00", "failed", 1h);
  ran("01 02:30", "succeeded");
  EXPECT_EQ(health_on("01 12:00"), "failing");
  task.runs.back().ended_at = at("01 04:00");
  EXPECT_EQ(health_on("01 12:00"), "ok");
}

TEST_F(Judge, AFailureWaitsForItsOwnRetryAlone) {
  health::Run& first = ran("01 02:00", "failed");
  first.once = "k";
  first.retry_at = at("01 02:10");
  EXPECT_EQ(health_on("01 02:10:59"), "ok");
  EXPECT_EQ(health_on("01 02:11:01"), "failing");
  ran("01 02:10", "running").once = "k";
  EXPECT_EQ(health_on("01 02:30"), "ok");
  task.runs.back().outcome = "stopped";
  EXPECT_EQ(health_on("01 02:30"), "failing");
  health::Run& other = ran("01 03:00", "failed");
  other.once = "other";
  other.retry_at = at("01 03:10");
  EXPECT_EQ(health_on("01 03:05"), "failing");
}

TEST_F(Judge, ALeaderMustLastToEndItsTrouble) {
  expect(Kind::always);
  ran("01 00:00", "stopped", 1h);
  ran("01 02:00", "stopped", 29s);
  EXPECT_EQ(health_on("01 02:01"), "missed");
  ran("01 02:01", "stopped", 30s);
  EXPECT_EQ(health_on("01 02:02"), "ok");
  ran("01 02:02", "failed", 1h).exit_code = 1;
  EXPECT_EQ(health_on("01 03:03"), "failing");
}

TEST_F(Judge, APauseExcusesOnlyTheFiringsInsideIt) {
  expect(Kind::firings, "0 2 * * *");
  ran("01 02:00", "succeeded");
  task.pauses = {{at("02 02:00:01"), at("04 12:00")}};
  EXPECT_EQ(health_on("04 12:01"), "missed");
  task.pauses = {{at("03 01:00"), at("04 12:00")}, {at("02 02:00"), at("02 02:01")}};
  EXPECT_EQ(health_on("05 02:04"), "ok");
  EXPECT_EQ(health_on("05 02:06"), "missed");
}

TEST_F(Judge, APauseExcusesThePeriodsThatItCoversOrTurnsARunAwayIn) {
  expect(Kind::periods, "day");
  ran("01 02:00", "succeeded");
  task.pauses = {{at("02 00:01"), at("04 00:00")}};
  EXPECT_EQ(health_on("04 12:00"), "missed");
  task.pauses.push_back({at("01 23:00"), at("02 01:00")});
  EXPECT_EQ(health_on("04 12:00"), "ok");
  task.pauses = {{at("02 22:00"), at("02 22:15")}};
  EXPECT_EQ(health_on("03 12:00"), "missed");
  task.pauses.push_back({at("02 00:00"), at("03 00:00"), true});
  EXPECT_EQ(health_on("03 12:00"), "ok");
  EXPECT_EQ(health_on("04 12:00"), "missed");
}

TEST_F(Judge, ALeadersTimeStandsStillInAPause) {
  expect(Kind::always);
  ran("01 00:00", "stopped", 1h);
  task.pauses = {{at("01 01:02"), at("01 09:00")}};
  EXPECT_EQ(health_on("01 09:02"), "ok");
  EXPECT_EQ(health_on("01 09:04"), "missed");
}

TEST_F(Judge, AnAckEndsOnlyTheTroubleThatWasThere) {
  expect(Kind::periods, "day");
  health::Run& failure = ran("03 02:00", "failed");
  task.acked_at = at("03 02:05");
  EXPECT_EQ(health_on("03 12:00"), "ok");
  EXPECT_EQ(health_on("05 12:00"), "missed");
  failure.once = "k";
  failure.retry_at = at("03 02:10");
  EXPECT_EQ(health_on("03 12:00"), "failing");
}

TEST_F(Judge, AnEditEndsNoMissButARetirementDoes) {
  health::Schedule& old = expect(Kind::firings, "0 2 * * *");
  old.place = "jobs:1";
  old.until = at("02 12:00");
  old.listed_until = at("09 12:00");
  ran("01 02:00", "failed");
  EXPECT_EQ(health_on("09 11:00"), "retired");
  EXPECT_EQ(health_on("09 13:00"), "gone");
  health::Schedule& edited = expect(Kind::firings, "0 0 1 1 *", "02 12:00");
  edited.place = "jobs:1";
  EXPECT_EQ(health_on("03 12:00"), "missed");
  edited.since = at("03 00:00");
  EXPECT_EQ(health_on("03 12:00"), "ok");
}

TEST_F(Judge, NothingIsDueUnderAScheduleThatHasEnded) {
  expect(Kind::firings, "0 2 * * *");
  expect(Kind::firings, "0 2 1 * *", "01 12:00");
  ran("01 02:00", "succeeded");
  EXPECT_EQ(health_on("20 12:00"), "ok");
}

TEST_F(Judge, ARetiredJobsLastFiringDoesNotBringItBack) {
  health::Schedule& old = expect(Kind::firings, "0 2 * * *");
  old.place = "jobs:1";
  old.until = at("01 02:00");
  ran("01 02:20", "failed").once = "2027-03-01T02:00:00Z";
  EXPECT_EQ(health_on("01 12:00"), "retired");
  ran("02 02:00", "failed").once = "2027-03-02T02:00:00Z";
  EXPECT_EQ(health_on("02 12:00"), "failing");
}

TEST_F(Judge, AQueueThatIsBusyOrWasFilledByALongTransactionIsNotMissed) {
  expect(Kind::items);
  task.queue = {.waiting = 9, .first_due_at = at("01 01:00")};
  health::Run& first = ran("01 02:00", "failed", 1h);
  first.item = "a";
  first.waited = 1h;
  EXPECT_EQ(health_on("01 03:04"), "ok");
  EXPECT_EQ(health_on("01 03:06"), "missed");
}

TEST_F(Judge, OnAnOldSchemaItAgreesWithTheOldRelease) {
  expect(Kind::firings, "0 2 * * *");
  expect(Kind::periods, "week", "02 09:00");
  ran("01 02:00", "succeeded");
  ran("02 09:00", "running");
  EXPECT_EQ(health_on("03 09:00"), "missed");
  task.old_schema = true;
  EXPECT_EQ(health_on("03 09:00"), "ok");
}

}  // namespace
}  // namespace pgsolo::test
