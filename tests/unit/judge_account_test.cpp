// Random days of one wrapped line, with pauses, acks, runs by hand and a host that dies. The judge
// looks back over the record. The account here goes forward, and shares no code with it.
#include <random>
#include <set>

#include "health/news.hpp"
#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

/// Time passes in steps of ten minutes. A run is due at each full hour, and may be one step late.
constexpr int steps_per_hour = 6;

struct Account {
  /// The steps at which a run was due, and none has started since.
  std::set<int> open;
  std::set<int> missed;
  bool failing = false;

  void pass_to(int step) {
    for (; !open.empty() && *open.begin() + 1 < step; open.erase(open.begin()))
      missed.insert(*open.begin());
  }

  void succeed(int start) {
    missed.erase(missed.begin(), missed.upper_bound(start));
    failing = false;
  }

  [[nodiscard]] std::string health() const {
    if (!missed.empty()) return "missed";
    return failing ? "failing" : "ok";
  }
};

class WrappedLine {
 public:
  WrappedLine(unsigned seed, bool per_hour) : random_(seed), per_hour_(per_hour) {
    using enum Expectation::Kind;
    const Expectation hourly{per_hour ? periods : firings, per_hour ? "hour" : "@hourly", "UTC",
                             15min};
    task_.schedules.emplace_back(health::Schedule{hourly}).since = time(-1s);
  }

  /// Returns the health.
  std::string step() {
    if (step_ % steps_per_hour == 0) strike_the_hour();
    account_.pass_to(step_);
    if (one_in(40)) alive_ = !alive_;
    if (one_in(task_.pause ? 8 : 30)) toggle_pause();
    if (one_in(30)) try_to_start(2min);
    if (started_ && one_in(3)) finish();
    if (one_in(40) && account_.health() != "ok") {
      task_.acked_at = time(4min);
      account_ = {};
    }
    std::string health = check();
    ++step_;
    return health;
  }

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }

  [[nodiscard]] WallTime time(Duration offset) const {
    return std::chrono::sys_days{std::chrono::March / 1 / 2027} + step_ * 10min + offset;
  }

  void strike_the_hour() {
    const bool owed = per_hour_ ? step_ > 0 && !hour_is_met_ && !hour_is_paused_ : !task_.pause;
    if (owed) account_.open.insert(step_);
    hour_is_met_ = false;
    hour_is_paused_ = task_.pause.has_value();
    if (alive_) try_to_start(1s);
  }

  void toggle_pause() {
    if (task_.pause) {
      task_.pauses.push_back({task_.pause->since, time(1min)});
      task_.pause.reset();
      hour_is_paused_ = false;
    } else {
      task_.pause = {.since = time(1min)};
    }
  }

  void try_to_start(Duration offset) {
    if (started_) return;
    hour_is_met_ = true;
    if (task_.pause) {
      const WallTime hour = std::chrono::floor<std::chrono::hours>(time(offset));
      task_.pauses.push_back({hour, hour + 1h, true});
      return;
    }
    started_ = step_;
    account_.open.clear();
    task_.runs.push_back({.started_at = time(offset), .outcome = "running", .host = "a"});
  }

  void finish() {
    const auto outcome = static_cast<Outcome>(one_in(2) ? 0 : random_() % outcome_names.size());
    task_.runs.back().outcome = name_of(outcome);
    task_.runs.back().ended_at = time(3min);
    ++task_.counts.at(static_cast<std::size_t>(outcome));
    if (outcome == Outcome::succeeded) {
      account_.succeed(started_.value_or(0));
      task_.runs.erase(task_.runs.begin(), task_.runs.end() - 1);
    } else if (outcome != Outcome::stopped) {
      account_.failing = true;
    }
    started_.reset();
  }

  /// It looks a moment before the step's fifth minute, when a run of the last step is not yet late.
  std::string check() {
    const WallTime now = time(4min + 30s);
    health::TaskFacts facts = task_;
    if (facts.pause) facts.pauses.push_back({facts.pause->since, now});
    if (started_) facts.runs.back().ended_at = now;
    const health::Fleet fleet = health::assess({now, {facts}});
    std::string expected = task_.pause ? "paused" : account_.health();
    EXPECT_EQ(name_of(fleet.tasks.at(0).health), expected) << "at step " << step_;

    const health::News news = find_news(fleet, channel_, {}, {});
    ++channel_.round;
    for (const health::Told& told : news.told) channel_.told[told.task] = told;
    for (const health::Alert& alert : news.alerts) {
      EXPECT_NE(alert.health, told_) << "it was told twice, at step " << step_;
      EXPECT_TRUE(alert.health == expected || alert.health == "failing") << "at step " << step_;
      told_ = alert.health;
    }
    EXPECT_TRUE(task_.pause || told_ == expected) << "it was not told, at step " << step_;
    return expected;
  }

  std::mt19937 random_;
  bool per_hour_;
  int step_ = 0;
  bool alive_ = true;
  bool hour_is_met_ = false;
  bool hour_is_paused_ = false;
  std::optional<int> started_;
  Account account_;
  std::string told_ = "ok";
  health::TaskFacts task_{.name = "t"};
  health::ChannelState channel_{.round = 1, .keeps_verdicts = true};
};

TEST(JudgeAndAccount, AgreeThroughRandomDays) {
  std::set<std::string> seen;
  for (unsigned seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    WrappedLine line(seed, seed % 2 == 1);
    for (int step = 0; step < 2 * 24 * steps_per_hour && !HasFailure(); ++step)
      seen.insert(line.step());
  }
  EXPECT_EQ(seen, (std::set<std::string>{"failing", "missed", "ok", "paused"}));
}

}  // namespace
}  // namespace pgsolo::test
