// What the reading commands show of the wait after a promotion.
#pragma once

#include <map>
#include <string>

#include "pg/session.hpp"

namespace pgsolo::store {

struct PromotionWaits {
  bool timeline_hidden = false;
  /// How long a run that starts on this host now would have to wait, by task. One whose own bound
  /// is longer than its task's earlier ones would wait longer.
  std::map<std::string, Duration> left;
};

/// It writes nothing, and needs no schema.
PromotionWaits read_promotion_waits(pg::Session& session, Duration retention);

}  // namespace pgsolo::store
