// All that health is judged from. The store fills these in, and draws no conclusion.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/outcome.hpp"
#include "health/records.hpp"

namespace pgsolo::health {

struct FailedItem {
  std::string item;
  std::int64_t attempts = 0;
  WallTime failed_at;
};

/// The newest run in the history.
struct LastRun {
  WallTime ended_at;
  std::string host;
  std::string item;
  std::optional<std::int64_t> exit_code;
  std::string once;
  /// When it is to be tried again, if it has failed.
  std::optional<WallTime> retry_at;
};

struct TaskFacts {
  std::string name;
  std::string key;
  std::optional<protocol::Pause> pause;
  std::vector<Lease> holders;
  /// Those that are alive, in order.
  std::vector<Lease> waiters;
  /// Sessions of other applications that hold the key.
  std::vector<protocol::LockHolder> foreign_holders;
  /// How long a promotion still holds new runs back. Only `add_promotion_waits` sets it.
  std::optional<Duration> promotion_wait;
  /// Empty before the first run has ended.
  std::string last_outcome;
  std::optional<LastRun> last_run;
  /// Of the newest run, ended or not, and that run's once-key.
  std::optional<WallTime> last_started_at;
  std::string last_key;
  /// Nothing that was due before this is missed.
  std::optional<WallTime> excused_at;
  std::vector<Schedule> schedules;
  std::optional<Duration> last_duration;
  std::optional<WallTime> last_success_at;
  /// The last outcomes in the history, oldest first.
  std::vector<std::string> recent;
  /// In the order of `outcome_names`.
  std::array<std::int64_t, outcome_names.size()> counts{};
  std::optional<QueueCounts> queue;
  /// The newest few.
  std::vector<FailedItem> failed_items;

  [[nodiscard]] std::string_view state() const {
    if (pause) return "paused";
    return holders.empty() ? "idle" : "running";
  }

  /// How many of its runs have ever failed, timed out or been lost.
  [[nodiscard]] std::int64_t failures() const {
    const auto count = [this](Outcome outcome) {
      return counts.at(static_cast<std::size_t>(outcome));
    };
    return count(Outcome::failed) + count(Outcome::timed_out) + count(Outcome::lost);
  }
};

struct Facts {
  WallTime now;
  std::vector<TaskFacts> tasks;
  std::vector<Scheduler> schedulers;
  /// Whether the schema or the role's rights hide the schedules.
  bool schedules_hidden = false;
  std::vector<PauseState> freezes;
};

}  // namespace pgsolo::health
