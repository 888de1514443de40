#include "protocol/deadline.hpp"

#include <algorithm>

namespace pgsolo::protocol {

Duration silence_needed(Duration bound) {
  return bound + backstop_delay + kill_time + bound / 1000;
}

void Deadline::start(Instant deadline) {
  if (deadline == never) return;
  term_at_ = deadline;
  backstop_at_ = deadline + grace_ + backstop_delay;
}

void Deadline::extend(Instant deadline) {
  if (term_at_ != never) start(deadline);
}

Instant Deadline::kill_at(Instant now) const { return std::min(now, term_at_) + grace_; }

}  // namespace pgsolo::protocol
