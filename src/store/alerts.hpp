// What pgsolo alert has told each channel, and has yet to deliver. All of it needs
// `SchemaLevel::v0_2`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pg/session.hpp"

namespace pgsolo::store {

struct Alert {
  /// Empty for news of the database itself.
  std::string task;
  std::string health;
  std::string previous;
  WallTime since;
  std::string host;
  std::optional<std::int64_t> exit_code;
  /// A sentence for people.
  std::string text;
  /// Its place among those that wait.
  std::int64_t round = 0;
  std::int64_t place = 0;
};

/// What a channel has been told of a task.
struct Told {
  std::string task;
  std::string health = "ok";
  std::int64_t failures = 0;
  WallTime at;
};

struct Channel {
  /// 0 if it is new.
  std::int64_t round = 0;
  WallTime seen_at;
  std::map<std::string, Told> told;
};

/// What a channel has yet to learn.
struct News {
  std::vector<Alert> alerts;
  std::vector<Told> told;
  /// Tasks that are no more.
  std::vector<std::string> gone;
};

struct Ending {
  std::string outcome;
  std::optional<std::int64_t> exit_code;
};

struct Failures {
  /// The newest one.
  Ending last;
  std::string host;
  WallTime ended_at;
  /// Of all runs up to the one after the last failure, newest first.
  std::vector<Ending> recent;
};

Channel read_channel(pg::Session& session, const std::string& channel);

/// With `depth` runs in `recent`. A task with no failure in its history is left out.
std::map<std::string, Failures> read_failures(pg::Session& session,
                                              const std::vector<std::string>& tasks,
                                              std::int64_t depth);

/// Does nothing if another host has posted since `round` was read.
void post_news(pg::Session& session, const std::string& channel, std::int64_t round,
               const News& news);

/// Returns how many alerts were never delivered.
std::int64_t drop_old_alerts(pg::Session& session, const std::string& channel, Duration retention);

/// Oldest first. There are none while the channel is paused.
std::vector<Alert> read_due_alerts(pg::Session& session, const std::string& channel,
                                   std::int64_t limit);

struct Undelivered {
  std::int64_t alerts = 0;
  /// Set while the channel is paused.
  std::optional<WallTime> paused_until;
};

Undelivered count_undelivered(pg::Session& session, const std::string& channel);

/// This one, and all before it.
void drop_alerts(pg::Session& session, const std::string& channel, const Alert& last);

void pause_channel(pg::Session& session, const std::string& channel, Duration pause);

}  // namespace pgsolo::store
