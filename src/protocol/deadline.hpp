// Both sides of the bound: when a command is stopped, and when others may rely on that.
#pragma once

#include "core/time.hpp"

namespace pgsolo::protocol {

/// How long after the bound the kernel kills a guard that hasn't finished, and with it the
/// command's process group. A guard that works needs this time to reach descendants outside that
/// group.
inline constexpr Duration backstop_delay = std::chrono::milliseconds{250};

/// How long KILL may take to end a process.
inline constexpr Duration kill_time = std::chrono::milliseconds{250};

/// How long a successor must see no sign of life from a run with this bound. The margin covers
/// the backstop, the killing, and clocks whose rates differ by 0.1%.
Duration silence_needed(Duration bound);

/// When the guard must send TERM and KILL because the lease has run out.
class Deadline {
 public:
  explicit Deadline(Duration grace) : grace_(grace) {}

  void start(Instant deadline);

  /// Does nothing before `start` or after `expire`: a renewal can't take back a TERM.
  void extend(Instant deadline);
  void expire() { term_at_ = never; }

  [[nodiscard]] Instant term_at() const { return term_at_; }

  /// For a TERM that is sent now, for whatever reason. If the guard was held up past the deadline,
  /// that time comes out of the grace.
  [[nodiscard]] Instant kill_at(Instant now) const;

  /// When the kernel must end the guard. It stays set after `expire`.
  [[nodiscard]] Instant backstop_at() const { return backstop_at_; }

 private:
  Duration grace_;
  Instant term_at_ = never;
  Instant backstop_at_ = never;
};

}  // namespace pgsolo::protocol
