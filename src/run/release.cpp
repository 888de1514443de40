#include "run/release.hpp"

#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/host.hpp"
#include "pg/finish.hpp"
#include "pg/retention.hpp"

namespace pgsolo::run {
namespace {

using namespace std::chrono_literals;

void drop_old_history(pg::Session& session, const Request& request, const Grant& grant) {
  try {
    for (const pg::Subject& task : grant.untidy)
      pg::prune_batch(session, task, grant.run.since - request.retention);
  } catch (const std::exception& error) {
    session.reporter().say(Level::detail,
                           fmt::format("old history stays until the next run: {}", error.what()));
  }
}

}  // namespace

bool release(pg::Ledger& ledger, const Request& request, const Grant& grant, const Result& result,
             Instant ended_at, Duration patience, int interrupt) {
  if (grant.run.keys.empty() && grant.run.once.empty()) return true;
  pg::Session& session = ledger.session();
  const Instant until = os::now() + patience;
  // A signal doesn't cut short the first seconds: it is often what ended the command.
  const Instant firm_until = std::min(until, os::now() + 2s);
  Backoff retries(20ms, std::min<Duration>(request.terms.lease / 5, 500ms));
  std::string trouble;
  for (bool firm = true; os::now() < until && (firm || !os::readable(interrupt));
       firm = os::now() < firm_until) {
    session.set_limit(
        {firm && os::readable(interrupt) ? firm_until : until, firm ? -1 : interrupt});
    try {
      ledger.connect();
      pg::finish(session, grant.run, result, ended_at - grant.granted_at);
      drop_old_history(session, request, grant);
      return true;
    } catch (const std::exception& error) {
      if (trouble.empty())
        session.reporter().say(Level::state,
                               fmt::format("trying to record the result: {}", error.what()));
      trouble = error.what();
      session.disconnect();
    }
    session.wait(std::min(until, os::now() + retries.next(os::random64())));
  }
  // A successor records a lost run by itself.
  if (result.outcome != Outcome::lost) {
    const bool repeats =
        result.outcome == Outcome::succeeded && !(grant.run.once.empty() && grant.run.item.empty());
    session.reporter().warn(
        "unrecorded",
        fmt::format("the result ({}) could not be recorded: {}; the run will count as lost{}",
                    name_of(result.outcome), trouble,
                    repeats ? ", and the work may run again" : ""));
  }
  return false;
}

}  // namespace pgsolo::run
