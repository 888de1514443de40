#include "run/acquire.hpp"

#include "core/duration.hpp"
#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/host.hpp"
#include "pg/finish.hpp"

namespace pgsolo::run {
namespace {

using namespace std::chrono_literals;

/// Without `--wait`, a database that has answered once gets this long to come back: it may hold
/// a claim whose answer was lost.
constexpr Duration blip = 10s;

class Acquisition {
 public:
  Acquisition(pg::Ledger& ledger, Contender& contender, const Request& request,
              const Waiting& waiting)
      : ledger_(ledger), contender_(contender), request_(request), waiting_(waiting) {
    if (request.wait && *request.wait != Duration::max()) until_ = started_ + *request.wait;
  }

  Acquired run() {
    session().set_limit({never, waiting_.interrupt});
    while (!os::readable(waiting_.interrupt)) {
      Attempt attempt = try_once();
      if (auto* grant = std::get_if<Grant>(&attempt)) return std::move(*grant);
      if (auto* refusal = std::get_if<Refusal>(&attempt)) return std::move(*refusal);
      const Blocked& blocked = std::get<Blocked>(attempt);
      if (os::now() >= until_ || (!request_.wait && !blocked.passing)) return give_up(blocked);
      sleep(blocked);
    }
    return Refusal{Refusal::Reason::interrupted, ""};
  }

 private:
  pg::Session& session() { return ledger_.session(); }

  Attempt try_once() {
    try {
      const bool hung_up = request_.attachment == Attachment::brief;
      if (ledger_.connect() && last_contact_ && !hung_up) contender_.on_lost_contact();
      last_contact_ = os::now();
      Attempt attempt = contender_.attempt(ledger_);
      reconnects_.reset();
      return attempt;
    } catch (const Unavailable& error) {
      if (os::readable(waiting_.interrupt)) return Refusal{Refusal::Reason::interrupted, ""};
      const bool hopeless = request_.wait ? os::now() >= until_
                                          : !last_contact_ || os::now() >= *last_contact_ + blip;
      if (hopeless || (!ledger_.first_contact() && !request_.waits_for_first_contact)) throw;
      return outage(error);
    } catch (const Failure& error) {
      // In a failover, an address that was right can lead to a standby for a while.
      const bool may_pass =
          ledger_.first_contact() && request_.wait && os::now() < until_ && !session().connected();
      if (!may_pass) throw;
      return outage(error);
    }
  }

  Blocked outage(const Failure& error) {
    contender_.on_lost_contact();
    return {.state = "waiting for the database",
            .detail = fmt::format("waiting for the database: {}", error.what()),
            .retry_at = os::now() + reconnects_.next(os::random64()),
            .passing = true};
  }

  Refusal give_up(const Blocked& blocked) {
    const std::string waited =
        request_.wait ? fmt::format("gave up after {}: ", format_duration(*request_.wait)) : "";
    return {blocked.duplicate ? Refusal::Reason::duplicate : Refusal::Reason::busy,
            waited + blocked.detail};
  }

  void sleep(const Blocked& blocked) {
    if (!blocked.state.empty()) {
      if (std::exchange(state_, blocked.state) != blocked.state)
        session().reporter().say(blocked.level, blocked.detail);
      if (blocked.level != Level::detail) {
        session().reporter().progress(
            fmt::format("waited {}; {}", format_age(os::now() - started_),
                        blocked.brief.empty() ? blocked.detail : blocked.brief));
      }
      if (waiting_.on_sleep) waiting_.on_sleep(blocked.state);
    }
    if (request_.attachment == Attachment::brief && blocked.retry_at > os::now() + 100ms)
      session().disconnect();
    session().wait(std::min(blocked.retry_at, until_));
  }

  pg::Ledger& ledger_;
  Contender& contender_;
  const Request& request_;
  const Waiting& waiting_;
  Instant started_ = os::now();
  Instant until_ = never;
  std::optional<Instant> last_contact_;
  Backoff reconnects_{50ms, 1s};
  std::string state_;
};

/// If this fails, the place lapses or the claim is watched out.
void withdraw(pg::Ledger& ledger, const Contender& contender, const RunId& id) {
  ledger.session().reporter().progress("");
  if (!contender.left_traces()) return;
  try {
    ledger.session().set_limit({os::now() + 1s});
    ledger.connect();
    pg::finish_by_id(ledger.session(), id, {.began = false});
  } catch (const std::exception& error) {
    ledger.session().reporter().say(Level::detail,
                                    fmt::format("couldn't leave the line: {}", error.what()));
  }
}

}  // namespace

Acquired acquire(pg::Ledger& ledger, Contender& contender, const Request& request, const RunId& id,
                 const Waiting& waiting) {
  contender.begin(id);
  try {
    Acquired acquired = Acquisition(ledger, contender, request, waiting).run();
    if (std::holds_alternative<Refusal>(acquired)) withdraw(ledger, contender, id);
    ledger.session().reporter().progress("");
    return acquired;
  } catch (...) {
    withdraw(ledger, contender, id);
    throw;
  }
}

}  // namespace pgsolo::run
