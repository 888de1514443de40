#include "run/request.hpp"

#include <unistd.h>

#include "core/text.hpp"
#include "os/host.hpp"

namespace pgsolo::run {

OnceKey OnceKey::named(const std::string& text) {
  check_name(text, "the once-key");
  // It may name a period whose row has been pruned.
  const std::optional<WallTime> start = parse_utc(text);
  return {.text = text,
          .folded_by = start ? std::optional(*start + std::chrono::seconds{1}) : std::nullopt};
}

Owner this_process(const std::string& program, const std::string& note) {
  return {printable(os::host_name()), printable(os::user_name()), ::getpid(),
          printable(program.substr(program.rfind('/') + 1, longest_name)), note};
}

pg::SessionOptions session_options(const Request& request) {
  using namespace std::chrono_literals;
  return {.access =
              request.attachment == Attachment::dedicated ? pg::Access::pinned : pg::Access::write,
          .label = request.task.str(),
          .terms = request.terms,
          .patience = std::clamp<Duration>(request.terms.lease, 3s, 10s)};
}

Lease lease_for(const Request& request, const RunId& id) {
  const std::string key = LockKey::of(request.task).str();
  return {.key = key,
          .id = id,
          .task = request.task.str(),
          .keys = {key},
          .mode = request.mode,
          .slots = request.slots,
          .owner = request.owner,
          .length = request.terms.lease,
          .bound = request.terms.bound(),
          .latest = request.latest};
}

}  // namespace pgsolo::run
