#pragma once

#include <optional>
#include <string_view>

#include "calendar/expression.hpp"
#include "calendar/zone.hpp"

namespace pgsolo::calendar {

/// From `start`, up to but without `end`.
struct Span {
  Seconds start;
  Seconds end;
  bool operator==(const Span&) const = default;
};

/// A way to cut time into spans with no gap and no overlap.
///
/// Spans of up to an hour follow real time. Longer ones follow the local calendar, so that a
/// clock change neither loses nor doubles one.
class Period {
 public:
  /// Reads `minute`, `hour`, `day`, `week`, `month`, a whole number of seconds that divides a day,
  /// or a cron expression. Throws BadInput.
  static Period parse(std::string_view text);

  [[nodiscard]] Span containing(Seconds time, const Zone& zone) const;

  /// The span that a launcher firing at `now` means. It looks ahead by a sixth of the period, or
  /// 30 seconds if that is less, since a host's clock may be a little fast.
  [[nodiscard]] Span meant_at(WallTime now, const Zone& zone) const;

 private:
  Period() = default;
  [[nodiscard]] Span short_span(Seconds time, const Zone& zone) const;

  /// Either the spans run from firing to firing, or they have this length on the local clock.
  std::optional<Expression> firings_;
  std::chrono::seconds length_{0};
};

/// How long before a span of this length a host with a fast clock may start its run.
inline Duration earliness(Duration length) {
  return std::min<Duration>(length / 6, std::chrono::seconds{30});
}

}  // namespace pgsolo::calendar
