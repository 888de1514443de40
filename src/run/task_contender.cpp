#include "run/task_contender.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/host.hpp"
#include "os/process.hpp"
#include "pg/line.hpp"
#include "pg/locks.hpp"
#include "run/busy.hpp"
#include "run/idempotency.hpp"

namespace pgsolo::run {

using namespace std::chrono_literals;

namespace {

/// Above every earlier token, and, as it follows the clock, above those that a failover lost.
Token next_token(const pg::Snapshot& seen) {
  std::int64_t token = seen.now.time_since_epoch().count();
  for (const pg::TaskState& task : seen.tasks) token = std::max(token, value_of(task.token) + 1);
  return Token{token};
}

}  // namespace

void TaskContender::begin(const RunId& id) {
  lease_ = lease_for(request_, id);
  place_ = {};
  polls_.reset();
  started_ = os::now();
  contended_since_.reset();
  claim_sent_ = false;
}

void TaskContender::on_lost_contact() {
  succession_.restart();
  lenient_until_.reset();
}

Attempt TaskContender::attempt(pg::Ledger& ledger) {
  resolve(ledger.session());
  const pg::Snapshot seen = survey(ledger);
  if (!place_.replaced_by().empty()) {
    return Refusal{Refusal::Reason::busy,
                   fmt::format("task {}: replaced by a newer --latest waiter, {}",
                               in_quotes(lease_.task), place_.replaced_by())};
  }
  const std::optional<Token> joined = join_enclosing(seen);
  Grant grant{.token = joined.value_or(Token::none), .joined = joined.has_value()};
  if (once_) {
    lease_.once = once_->text;
    const KeyVerdict verdict = check_once(ledger, request_, *once_, seen);
    if (verdict.refusal) return *verdict.refusal;
    grant.attempt = verdict.attempt;
  }
  std::optional<Blocked> blocked = find_blocker(ledger, seen);
  Attempt attempt = blocked ? Attempt(*blocked) : take(ledger, seen, grant);
  if (auto* waiting = std::get_if<Blocked>(&attempt)) return schedule(ledger, seen, *waiting);
  return attempt;
}

/// Fixes what depends on the database, at first contact.
void TaskContender::resolve(pg::Session& session) {
  if (request_.once && !once_) once_ = request_.once(session.server().time);
  if (!subjects_.empty()) return;
  std::vector<pg::Subject> subjects{{lease_.key, lease_.task}};
  const auto add = [&subjects](const LockKey& key, const std::string& name) {
    if (!contains(pg::keys_of(subjects), key.str())) subjects.push_back({key.str(), name});
  };
  for (const TaskName& task : request_.also) add(LockKey::of(task), task.str());
  // The name's own key is held too, so that runs with and without --lock-key exclude each other.
  if (request_.lock_key) add(*request_.lock_key, "");
  if (request_.lock_hashtext) add(pg::hashtext_key(session, request_.task), "");
  std::sort(subjects.begin(), subjects.end(),
            [](const auto& left, const auto& right) { return left.key < right.key; });
  subjects_ = std::move(subjects);
}

pg::Snapshot TaskContender::survey(pg::Ledger& ledger) {
  if (!lenient_until_) lenient_until_ = os::now() + 1500ms;
  for (;;) {
    pg::Snapshot seen = ledger.read(subjects_, place_.since());
    if (place_.locate(seen, lease_.id) && !succession_.clear_the_dead(ledger, seen, lease_.id))
      return seen;
  }
}

/// Leaves out the keys that a run above this process holds, and returns that run's token if the
/// task is one of them. Variables alone join nothing: only a descendant is under the run's guard.
std::optional<Token> TaskContender::join_enclosing(const pg::Snapshot& seen) {
  std::optional<Token> token;
  lease_.keys = pg::keys_of(subjects_);
  for (const Lease& run : seen.leases) {
    if (run.state != LeaseState::running || !contains(request_.enclosing, run.id.text) ||
        run.owner.host != lease_.owner.host ||
        !os::is_ancestor(static_cast<pid_t>(run.owner.pid))) {
      continue;
    }
    const bool covers = run.mode == Mode::exclusive || request_.mode == Mode::shared ||
                        (run.mode == request_.mode && run.slots == request_.slots);
    if (!covers) {
      throw BadInput(fmt::format(
          "task {} is asked for in {} mode inside a run that holds it in {} mode, and would wait "
          "for itself; give both runs the same options, or make the outer one exclusive",
          in_quotes(lease_.task), name_of(request_.mode), name_of(run.mode)));
    }
    std::erase(lease_.keys, run.key);
    if (run.key == lease_.key) token = run.token;
  }
  return token;
}

/// The leases that `find_obstacles` should weigh.
std::vector<Lease> TaskContender::competitors(pg::Ledger& ledger, const pg::Snapshot& seen) {
  // Those who wait for a pause to end don't hold up a run that may ignore it.
  const bool jumps_line = request_.force && find_pause(seen, lease_.keys);
  const bool lenient = os::now() < lenient_until_.value_or(never);
  std::vector<Lease> leases;
  std::vector<std::string> other_keys;
  bool any_lapsed = false;
  for (Lease lease : seen.leases) {
    if (lease.state == LeaseState::waiting && lease.id != lease_.id) {
      if (jumps_line) continue;
      if (lenient) lease.renewed_at = seen.now;
      any_lapsed = any_lapsed ||
                   (!lease.fresh(seen.now) && (!lease.latest || seen.now - lease.renewed_at > 24h));
      for (const std::string& key : lease.keys) {
        if (!contains(lease_.keys, key) && !contains(other_keys, key)) other_keys.push_back(key);
      }
    }
    leases.push_back(std::move(lease));
  }
  if (any_lapsed) {
    if (place_.since()) pg::keep_place(ledger.session(), lease_);
    pg::drop_lapsed_places(ledger.session(), lease_.keys);
  }
  if (other_keys.empty()) return leases;
  for (Lease& run : ledger.runs_on(other_keys)) leases.push_back(std::move(run));
  return leases;
}

std::optional<Blocked> TaskContender::find_blocker(pg::Ledger& ledger, const pg::Snapshot& seen) {
  if (lease_.keys.empty()) return std::nullopt;
  if (std::optional<Blocked> paused = request_.force ? std::nullopt : find_pause(seen, lease_.keys))
    return paused;

  const Applicant applicant{lease_.id,
                            lease_.keys,
                            lease_.mode,
                            lease_.slots,
                            lease_.key,
                            lease_.once,
                            !request_.enclosing.empty()};
  std::vector<Lease> leases = competitors(ledger, seen);
  const Obstacles obstacles = find_obstacles(applicant, leases, seen.now);
  waiters_ahead_ = obstacles.waiters.size();
  std::optional<Blocked> promotion = succession_.await_promotion(ledger, seen, lease_.bound);
  if (obstacles.empty()) return promotion;

  Blocked blocked = blocked_by(obstacles, request_, seen.now);
  std::erase_if(leases, [&](const Lease& lease) {
    return contains(lease_.keys, lease.key) && succession_.suspects(lease, seen);
  });
  const Obstacles alive = find_obstacles(applicant, leases, seen.now);
  for (const Lease& holder : alive.holders) {
    if (lease_.mode == Mode::slots && holder.mode == Mode::slots && holder.slots != lease_.slots) {
      throw UnsafeSetup(
          fmt::format("task {} runs with --slots {} on {}, not {}; use the same number everywhere, "
                      "or change it when none runs",
                      in_quotes(lease_.task), holder.slots, describe(holder.owner), lease_.slots));
    }
    blocked.duplicate = blocked.duplicate || (!lease_.once.empty() && holder.once == lease_.once);
  }
  blocked.passing = alive.empty();
  // An ended row may be pinned only by another launcher's sweep.
  if (obstacles.holders.empty() && !obstacles.ended.empty()) return unless_brief(blocked, 200ms);
  contended_since_.reset();
  return blocked;
}

pg::Claim TaskContender::claim_for(const Lease& run) const {
  return {run, once_ ? once_->period_end : std::nullopt, request_.force, place_.requested()};
}

Attempt TaskContender::take(pg::Ledger& ledger, const pg::Snapshot& seen, Grant grant) {
  pg::Session& session = ledger.session();
  const bool asks = !request_.unless_sql.empty() && !request_.force;
  // Otherwise the claim takes the locks itself.
  const bool locks_first =
      session.pinned() && !lease_.keys.empty() && (asks || session.server().proxied);
  if (locks_first && !pg::try_lock(session, lease_.keys, lease_.mode))
    return explain_contention(session);

  if (asks && unless_sql_holds(session, request_)) {
    // A run that began since the snapshot may have shown the query half of its work.
    const pg::Snapshot again = ledger.read(subjects_, place_.since());
    pg::unlock(session);
    const auto same = [](const pg::TaskState& before, const pg::TaskState& after) {
      return before.key == after.key && before.token == after.token;
    };
    if (!std::is_permutation(seen.tasks.begin(), seen.tasks.end(), again.tasks.begin(),
                             again.tasks.end(), same))
      return Blocked{.passing = true};
    return Refusal{
        Refusal::Reason::done,
        fmt::format("task {} is already done: --unless-sql returned true", in_quotes(lease_.task))};
  }

  grant.run = lease_;
  grant.run.token = next_token(seen);
  grant.run.waited = place_.requested() ? os::now() - started_ : 0s;
  const Instant sent_at = os::now();
  claim_sent_ = true;
  const std::optional<WallTime> since = pg::claim(ledger, claim_for(grant.run), seen);
  if (!since) return explain_contention(session);
  grant.run.since = *since;
  grant.granted_at = os::now();
  if (!grant.joined) grant.token = grant.run.token;
  if (!lease_.keys.empty()) grant.deadline = sent_at + lease_.length;
  grant.untidy = untidy_tasks(seen, request_.retention);
  return grant;
}

/// The ledger showed room, but the lock or the claim failed. If another launcher is just coming
/// or going, the ledger will soon name it.
Blocked TaskContender::explain_contention(pg::Session& session) {
  const std::vector<pg::Locker> rivals = pg::find_rivals(session, lease_.keys, lease_.mode);
  if (rivals.empty()) return {.retry_at = never, .passing = true};
  const auto foreign =
      std::find_if_not(rivals.begin(), rivals.end(), std::mem_fn(&pg::Locker::is_pgsolo));
  if (foreign != rivals.end()) return blocked_by(*foreign, request_);
  return unless_brief(blocked_by(rivals.front(), request_), 3s);
}

/// Keeps quiet about an obstacle, and sits it out, until it has lasted for longer than `brief`.
Blocked TaskContender::unless_brief(Blocked blocked, Duration brief) {
  if (!contended_since_) {
    contended_since_ = os::now();
    polls_.reset();
  }
  if (os::now() - *contended_since_ < brief) {
    blocked.state.clear();
    blocked.passing = true;
  }
  return blocked;
}

/// Crashes and other applications send no notification, so waiters poll as well.
Blocked TaskContender::schedule(pg::Ledger& ledger, const pg::Snapshot& seen, Blocked blocked) {
  if (request_.wait.value_or(0s) > 0s && !lease_.keys.empty()) {
    if (place_.hold(ledger.session(), lease_)) polls_.reset();
    pg::rehearse_claim(ledger, claim_for(lease_), seen);
  }
  Duration longest = 1s;
  if (waiters_ahead_ < 2) longest = request_.attachment == Attachment::pooled ? 100ms : 500ms;
  const Duration pause =
      std::min({polls_.next(os::random64()), longest, request_.terms.renewal_interval()});
  blocked.retry_at = std::min({blocked.retry_at, os::now() + pause, succession_.next_death(seen)});
  if (blocked.detail.empty())
    blocked.detail =
        fmt::format("task {} is busy: another launcher is claiming it", in_quotes(lease_.task));
  return blocked;
}

}  // namespace pgsolo::run
