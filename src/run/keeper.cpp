#include "run/keeper.hpp"

#include <algorithm>

#include "core/duration.hpp"
#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/host.hpp"
#include "os/signals.hpp"
#include "pg/claim.hpp"
#include "pg/finish.hpp"
#include "pg/locks.hpp"

namespace pgsolo::run {

using namespace std::chrono_literals;

Keeper::Keeper(pg::Ledger& ledger, const Request& request, const Grant& grant, bool persist,
               Hooks hooks)
    : ledger_(ledger),
      request_(request),
      run_(grant.run),
      deadline_(grant.deadline),
      persist_(persist),
      hooks_(std::move(hooks)),
      retries_(20ms, std::min<Duration>(request.terms.lease / 10, 1s)) {
  if (request.attachment == Attachment::brief) ledger.session().disconnect();
  if (!run_.keys.empty()) thread_ = os::start_thread([this] { keep(); });
}

Keeper::~Keeper() {
  quit_.raise();
  if (thread_.joinable()) thread_.join();
  ledger_.session().set_limit({});
}

void Keeper::keep() {
  pg::Session& session = ledger_.session();
  // A short command never needs to listen for a stop, so that is put off a little.
  const Duration first_pause = session.pinned() ? 150ms : request_.terms.renewal_interval();
  Instant next = deadline_ - run_.length + first_pause;
  if (!rehearse()) next = os::now();
  while (!gone_ && (persist_ || !lost_)) {
    session.set_limit({never, quit_.fd()});
    const Instant until = lost_ ? next : std::min(next, deadline_);
    session.wait(until);
    if (os::readable(quit_.fd())) return;
    if (os::now() >= deadline_) {
      lose(fmt::format("no word from the database for {}{}", format_duration(run_.length),
                       trouble_.empty() ? "" : fmt::format(" ({})", trouble_)));
      if (!persist_) return;
    }
    next = attend();
  }
}

/// While the command starts, the backend is idle. Returns whether the connection is still good.
bool Keeper::rehearse() {
  pg::Session& session = ledger_.session();
  session.set_limit({deadline_ - run_.length / 2, quit_.fd()});
  try {
    pg::rehearse_finish(session, run_);
    return true;
  } catch (const std::exception&) {
    session.disconnect();
    return false;
  }
}

/// Returns when to do it again.
Instant Keeper::attend() {
  pg::Session& session = ledger_.session();
  // Half of the time that is left, so that a dead connection leaves time for a new one.
  const Instant now = os::now();
  const Instant limit = now + std::clamp<Duration>((deadline_ - now) / 2, lost_ ? 5s : 250ms, 10s);
  session.set_limit({lost_ ? limit : std::min(limit, deadline_), quit_.fd()});
  try {
    renew();
    if (!gone_ && !locked_) retake_lock();
    if (request_.attachment == Attachment::brief) session.disconnect();
    if (!trouble_.empty()) session.reporter().say(Level::detail, "the database is back");
    trouble_.clear();
    if (locked_) {
      retries_.reset();
      return deadline_ - run_.length + request_.terms.renewal_interval();
    }
  } catch (const std::exception& error) {
    session.disconnect();
    if (trouble_.empty() && !os::readable(quit_.fd()))
      session.reporter().say(Level::detail, fmt::format("renewal failed: {}", error.what()));
    trouble_ = error.what();
  }
  return os::now() + retries_.next(os::random64());
}

void Keeper::renew() {
  pg::Session& session = ledger_.session();
  const bool reconnected = ledger_.connect();
  if (reconnected) locked_ = !session.pinned() || run_.mode == Mode::item;
  session.listen(session.channel());

  const Instant sent_at = os::now();
  const pg::Renewal renewal = pg::renew(session, run_);
  if (!renewal.held) {
    gone_ = true;
    return lose("the database no longer has this run: it was taken over, or lost in a failover");
  }
  const bool in_time = sent_at < std::exchange(deadline_, sent_at + run_.length);
  if (!lost_) hooks_.on_renewed(deadline_);
  if (!renewal.stopped_by.empty() && !std::exchange(stop_requested_, true))
    hooks_.on_stop_request(renewal.stopped_by);
  if (reconnected && in_time && !lost_ && run_.mode == Mode::exclusive)
    pg::adopt_timeline(ledger_, run_);
}

void Keeper::retake_lock() {
  pg::Session& session = ledger_.session();
  locked_ = pg::try_lock(session, run_.keys, run_.mode);
  if (locked_) return;
  // Another launcher lets go by itself, once its claim has failed.
  for (const pg::Locker& rival : pg::find_rivals(session, run_.keys, run_.mode)) {
    if (rival.granted && !rival.is_pgsolo())
      return lose(
          fmt::format("while the connection was down, the lock was taken by {}", describe(rival)));
  }
}

void Keeper::lose(const std::string& reason) {
  if (!std::exchange(lost_, true)) hooks_.on_lost(reason);
}

}  // namespace pgsolo::run
