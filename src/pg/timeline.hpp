// A promotion starts a new timeline, which may lack the last runs of the old one.
#pragma once

#include <string>

#include "pg/session.hpp"

namespace pgsolo::pg {

/// An SQL expression for the server's timeline. Its value is empty on a server that was never
/// promoted.
std::string usual_timeline_sql();

/// The best such expression that this server allows. If it won't tell at all, this warns, and
/// the value is always empty.
std::string find_timeline_sql(Session& session);

struct TimelineRecord {
  /// How long ago the promotion was, at least.
  Duration age{0};
  /// The longest bound that any task has had.
  Duration longest_bound{0};
};

TimelineRecord read_timeline(Session& session, const std::string& timeline);
void record_timeline_age(Session& session, const std::string& timeline, Duration age);

}  // namespace pgsolo::pg
