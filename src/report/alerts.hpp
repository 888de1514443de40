// What is worth an alert, and its words.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/health.hpp"
#include "store/alerts.hpp"

namespace pgsolo::report {

struct AlertPolicy {
  /// How many failures in a row count as failing.
  std::int64_t failures = 1;
  /// After how long trouble is told again.
  std::optional<Duration> remind;
};

/// The tasks whose `Failures` are needed to find the news.
std::vector<std::string> tasks_to_examine(const Fleet& fleet, const store::Channel& channel);

/// A new channel hears of present trouble, and of nothing that is over.
store::News find_news(const Fleet& fleet, const store::Channel& channel,
                      const std::map<std::string, store::Failures>& failures,
                      const AlertPolicy& policy);

/// One alert that stands for many.
store::Alert summarize(const std::vector<store::Alert>& alerts);

/// Text that makes no link and notifies nobody in Slack, Mattermost or Discord, and fits them.
std::string for_chat(std::string_view text);

}  // namespace pgsolo::report
