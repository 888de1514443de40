// What the reading commands show. Nothing here writes, or takes a lock.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/outcome.hpp"
#include "protocol/records.hpp"
#include "store/locks.hpp"
#include "store/pauses.hpp"
#include "store/queue.hpp"
#include "store/schedulers.hpp"
#include "store/schedules.hpp"

namespace pgsolo::store {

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

struct TaskStatus {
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

  [[nodiscard]] std::string_view state() const;
  /// How many of its runs have ever failed, timed out or been lost.
  [[nodiscard]] std::int64_t failures() const;
};

struct Status {
  WallTime now;
  std::vector<TaskStatus> tasks;
  std::vector<Scheduler> schedulers;
  /// Whether the schema or the role's rights hide the schedules.
  bool schedules_hidden = false;
  std::vector<PauseState> freezes;
};

/// By the database's clock.
WallTime read_time(pg::Session& session);

/// All tasks with the prefix by name, or the one given. There are none without the schema.
Status read_status(pg::Session& session, const std::optional<TaskName>& task,
                   const std::string& prefix);

void add_promotion_waits(pg::Session& session, Duration retention, Status& status);

struct HistoryEntry {
  std::string task;
  Token token = Token::none;
  std::string once;
  std::string item;
  Owner owner;
  WallTime started_at;
  Duration waited{0};
  std::optional<WallTime> ended_at;
  /// One of `outcome_names`, or "running".
  std::string outcome;
  std::optional<std::int64_t> exit_code;
  std::optional<std::int64_t> signal;
};

/// Which runs or events to show.
struct Selection {
  std::optional<TaskName> task;
  /// That of the namespace.
  std::string prefix;
  std::int64_t limit = 20;
  WallTime since;
  /// Only runs that failed, timed out or were lost.
  bool failed = false;
  /// Only this run.
  std::optional<Token> token;
  /// Only runs with a lower token.
  Token before{INT64_MAX};
};

/// Newest first.
std::vector<HistoryEntry> read_history(pg::Session& session, const Selection& selection);

/// The names of all tasks, queues and crontab jobs.
std::vector<std::string> task_names(pg::Session& session);

}  // namespace pgsolo::store
