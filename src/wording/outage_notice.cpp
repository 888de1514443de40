#include "wording/outage_notice.hpp"

#include <utility>

#include "core/duration.hpp"
#include "core/text.hpp"

namespace pgsolo::wording {

void OutageNotice::on_failure(Duration lasted, const std::string& cause) {
  if (lasted < std::chrono::seconds{15} || std::exchange(told_, true)) return;
  reporter_.warn("database", fmt::format("still waiting for the database after {}: {}",
                                         format_age(lasted), cause));
}

}  // namespace pgsolo::wording
