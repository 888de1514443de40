#include "run/item_contender.hpp"

#include <algorithm>

#include "core/admission.hpp"
#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/host.hpp"
#include "pg/queue.hpp"
#include "run/busy.hpp"

namespace pgsolo::run {

using namespace std::chrono_literals;

void ItemContender::begin(const RunId& id) {
  model_ = lease_for(request_, id);
  polls_.reset();
}

void ItemContender::on_lost_contact() {
  succession_.restart();
  trusted_until_ = {};
}

Attempt ItemContender::attempt(pg::Ledger& ledger) {
  if (os::now() < trusted_until_) {
    if (std::optional<Grant> grant = take(ledger)) return *grant;
    trusted_until_ = {};
  }
  ledger.session().listen(pg::queue_channel(LockKey::of(request_.task)));
  pg::Snapshot seen;
  do {
    seen = ledger.read({{model_.key, model_.task}}, std::nullopt);
  } while (succession_.clear_the_dead(ledger, seen, model_.id));

  Attempt attempt = survey(ledger, seen);
  if (auto* blocked = std::get_if<Blocked>(&attempt)) {
    const Duration pause = std::min(polls_.next(os::random64()), request_.terms.renewal_interval());
    blocked->retry_at =
        std::min({blocked->retry_at, os::now() + pause, succession_.next_death(seen)});
  }
  return attempt;
}

Attempt ItemContender::survey(pg::Ledger& ledger, const pg::Snapshot& seen) {
  if (const std::optional<Blocked> paused = find_pause(seen, model_.keys)) {
    return drain_ ? Attempt(Refusal{Refusal::Reason::busy, paused->detail}) : *paused;
  }
  if (std::optional<Blocked> promotion = succession_.await_promotion(ledger, seen, model_.bound))
    return *promotion;
  const Obstacles obstacles = find_obstacles(
      {.id = model_.id, .keys = model_.keys, .mode = Mode::item}, seen.leases, seen.now);
  if (!obstacles.empty()) return blocked_by(obstacles, request_, seen.now);

  const pg::Backlog backlog = pg::read_backlog(ledger.session(), request_.task);
  timeline_ = seen.timeline;
  if (std::optional<Grant> grant = backlog.due ? take(ledger) : std::nullopt) {
    grant->untidy = untidy_tasks(seen, request_.retention);
    trusted_until_ = os::now() + 500ms;
    return *grant;
  }
  if (drain_ && !backlog.due && !backlog.next_due) {
    // An item that runs elsewhere may yet fail, or lose its worker.
    const pg::QueueCounts left = pg::count_items(ledger.session(), request_.task, seen.now);
    if (left.waiting + left.running == 0)
      return Refusal{Refusal::Reason::done,
                     fmt::format("queue {} is empty", in_quotes(model_.task))};
  }
  const std::string state = fmt::format("waiting for items of queue {}", in_quotes(model_.task));
  return Blocked{.state = state,
                 .detail = state,
                 .retry_at = backlog.next_due ? os::now() + *backlog.next_due : never,
                 .level = Level::detail};
}

std::optional<Grant> ItemContender::take(pg::Ledger& ledger) {
  const Instant sent_at = os::now();
  claim_unanswered_ = true;
  std::optional<pg::ItemClaim> claim =
      pg::claim_item(ledger, model_, request_.attempts.value_or(1), timeline_);
  claim_unanswered_ = false;
  if (!claim) return std::nullopt;
  return Grant{.run = claim->run,
               .token = claim->run.token,
               .attempt = claim->attempt,
               .granted_at = os::now(),
               .deadline = sent_at + model_.length};
}

}  // namespace pgsolo::run
