#include "protocol/request.hpp"

namespace pgsolo::protocol {

OnceKey OnceKey::named(const std::string& text) {
  check_name(text, "the once-key");
  // It may name a period whose row has been pruned.
  const std::optional<WallTime> start = parse_utc(text);
  return {.text = text,
          .pruned_by = start ? std::optional(*start + std::chrono::seconds{1}) : std::nullopt};
}

Lease Request::lease(const RunId& id) const {
  const std::string key = LockKey::of(task).str();
  return {.key = key,
          .id = id,
          .task = unlisted ? "" : task.str(),
          .keys = {key},
          .mode = mode,
          .slots = slots,
          .owner = owner,
          .length = terms.lease,
          .bound = terms.bound(),
          .latest = latest && !order,
          .order = force ? std::nullopt : order,
          .retry_delay = retry_delay};
}

std::optional<WallTime> Request::obeys_pauses_after() const {
  if (!force) return WallTime{};
  return attempts_made > 0 ? std::optional(passed_pause) : std::nullopt;
}

std::optional<Duration> Request::retry_after(std::int64_t attempt) const {
  if (!retry_delay || attempt < 1 || attempt >= attempts.value_or(INT64_MAX)) return std::nullopt;
  const Duration longest = std::max<Duration>(*retry_delay, std::chrono::hours{1});
  Duration delay = *retry_delay;
  for (std::int64_t done = 1; done < std::min<std::int64_t>(attempt, 64); ++done)
    delay = std::min(2 * delay, longest);
  return delay;
}

}  // namespace pgsolo::protocol
