#include "sim/link.hpp"

#include "core/failure.hpp"

namespace pgsolo::sim {

using namespace std::chrono_literals;
using Mishap = Machine::Mishap;
using protocol::Attachment;

namespace {

bool aims_at(const std::string& target, const Transaction& transaction) {
  return target.empty() ? transaction.writes : target == transaction.name;
}

}  // namespace

Instant Machine::clock(Time time) const { return booted + time + time * drift / 1'000'000; }

Time Machine::when(Instant instant) const {
  if (instant == never) return Time::max();
  if (instant <= booted) return 0s;
  Time time = (instant - booted) * 1'000'000 / (1'000'000 + drift);
  while (clock(time) < instant) ++time;
  return time;
}

struct Link::Call {
  Transaction transaction;
  std::shared_ptr<Session> session;
  std::optional<Machine::Ambush> ambush;
  bool answered = false;
  /// Null if it went well.
  const char* error = nullptr;

  [[nodiscard]] bool meets(Mishap mishap) const { return ambush && ambush->mishap == mishap; }
  [[nodiscard]] Duration delay_by(Mishap mishap) const {
    return ambush && ambush->mishap == mishap ? ambush->delay : 0s;
  }
};

Link::Link(Loop& loop, Cluster& cluster, Machine& machine, Fiber& fiber, std::string client,
           const protocol::Request& request)
    : loop_(loop),
      cluster_(cluster),
      machine_(machine),
      fiber_(fiber),
      client_(std::move(client)),
      request_(request) {}

void Link::set_interrupted(bool interrupted) {
  interrupted_ = interrupted;
  if (interrupted) fiber_.wake();
}

void Link::terminate() {
  if (session_) cluster_.close(*session_);
}

void Link::forget() {
  if (session_) session_->silent = true;
}

void Link::set_limit(Instant deadline, bool interruptible) {
  limit_ = machine_.when(deadline);
  interruptible_ = interruptible;
}

/// A call that is under way gets a moment after an interrupt. After a freeze, an answer that has
/// come meanwhile is taken, however late that is.
bool Link::await(Duration timeout, const std::function<bool()>& condition) {
  // The thread that enforces the limit takes a moment, so a quick answer can beat even a past one.
  Time until = std::clamp<Time>(limit_, loop_.now() + 5ms, loop_.now() + timeout);
  while (!condition() && loop_.now() < until) {
    if (interruptible_ && interrupted_) until = std::min(until, loop_.now() + 250ms);
    fiber_.sleep(until);
  }
  return condition();
}

void Link::give_up(const char* cause) {
  disconnect();
  throw Unavailable(cause);
}

bool Link::connect() {
  if (connected()) return false;
  const Time through_at = std::max(loop_.now(), machine_.cut_until) + 2ms;
  loop_.at(through_at, [this] { fiber_.wake(); });
  if (!await(2s, [&] { return loop_.now() >= through_at; })) give_up("no connection in time");
  const bool pooled = request_.attachment == Attachment::pooled;
  Server* server = pooled ? cluster_.pooler_target() : cluster_.direct_target();
  if (server == nullptr) give_up("no server is up");
  if (server->standby || cluster_.read_only()) throw NotPrimary("the server is a standby");

  session_ = std::make_shared<Session>();
  session_->pinned = request_.attachment == Attachment::dedicated;
  session_->client = client_;
  session_->on_news = [this, session = session_.get()] {
    travel(0s, [this, session] {
      if (session_.get() != session || session_->silent) return;
      has_news_ = true;
      fiber_.wake();
    });
  };
  if (!pooled) {
    if (session_->pinned) {
      cluster_.close_if(*server, [this](const Session& stale) {
        return stale.client == client_ && !stale.locks.empty();
      });
    }
    session_->server = server;
    server->backends.push_back(session_);
  }
  if (!first_contact_) first_contact_ = cluster_.wall_clock();
  return true;
}

void Link::disconnect() {
  const std::shared_ptr<Session> session = std::exchange(session_, nullptr);
  has_news_ = false;
  if (session && !session->silent) travel(0s, [this, session] { cluster_.close(*session); });
}

void Link::listen_for_items(const std::string& key) {
  if (session_ && session_->pinned) session_->channel = key;
}

void Link::wait(Instant until) {
  const Time time = machine_.when(until);
  while (!has_news_ && !(interruptible_ && interrupted_) && loop_.now() < time) fiber_.sleep(time);
  if (std::exchange(has_news_, false) && !session_->open) disconnect();
}

void Link::travel(Duration delay, std::function<void()> arrive) {
  loop_.at(std::max(loop_.now() + delay, machine_.cut_until) + loop_.dice.between(200us, 2ms),
           std::move(arrive));
}

std::optional<Machine::Ambush> Link::mishap_for(const Transaction& transaction) {
  if (auto& ambushes = machine_.ambushes;
      !ambushes.empty() && aims_at(ambushes.front().target, transaction)) {
    const Machine::Ambush first = ambushes.front();
    ambushes.pop_front();
    return first;
  }
  if (machine_.noise == 0 || !loop_.dice.one_in(machine_.noise)) return std::nullopt;
  return Machine::Ambush{
      .mishap = static_cast<Mishap>(loop_.dice.roll() % Machine::mishap_names.size()),
      .delay = loop_.dice.between(0s, 4s)};
}

void Link::execute(Transaction transaction) {
  if (!session_) give_up("the connection was lost");
  const auto call = std::make_shared<Call>(Call{std::move(transaction), session_});
  call->ambush = mishap_for(call->transaction);
  if (call->ambush) loop_.count("messages lost or late");
  if (!session_->silent)
    travel(call->delay_by(Mishap::delay_message) + call->delay_by(Mishap::stray_message),
           [this, call] { deliver(call); });
  if (call->meets(Mishap::stray_message)) answer(call, "the connection was closed");
  if (!await(request_.terms.statement_timeout(), [&call] { return call->answered; }))
    give_up("no answer in time");
  if (call->error != nullptr) give_up(call->error);
}

void Link::deliver(const std::shared_ptr<Call>& call) {
  const Session& session = *call->session;
  const Transaction& transaction = call->transaction;
  // A message that is held up also holds up the end of its connection, which follows it.
  const bool overtaken =
      (call->meets(Mishap::delay_message) || call->meets(Mishap::stray_message)) &&
      session_ != call->session;
  if (call->meets(Mishap::lose_message) || (!session.open && !overtaken))
    return answer(call, "the connection was closed");
  Server* server = session.server != nullptr ? session.server : cluster_.pooler_target();
  if (server == nullptr) {
    // The pooler keeps it until it has a server again, and the client notices nothing.
    return loop_.after(100ms, [this, call] { deliver(call); });
  }
  if (!server->up) return answer(call, "the connection was closed");
  if (transaction.writes && server->standby) return answer(call, "the server is a standby");
  if (transaction.writes && cluster_.read_only()) return answer(call, "the server is read-only");
  if (transaction.writes && server->deposed) return;

  if (transaction.writes && overtaken) loop_.count("commits after their sender had moved on");
  if (!call->meets(Mishap::slow_claim) || !std::string_view(transaction.name).starts_with("claim"))
    return commit(call, *server, std::nullopt);
  loop_.count("slow claims");
  ++server->tables.claims_under_way;
  const auto freeze = server->tables.tasks.find(std::string(freeze_mark));
  const WallTime freeze_seen = freeze != server->tables.tasks.end() && freeze->second.pause
                                   ? freeze->second.pause->since
                                   : WallTime{};
  loop_.after(call->delay_by(Mishap::slow_claim),
              [this, call, server, id = server->id, freeze_seen] {
                --server->tables.claims_under_way;
                if (!server->up || server->id != id)
                  return answer(call, "the connection was closed");
                if (!server->deposed) commit(call, *server, freeze_seen);
              });
}

void Link::commit(const std::shared_ptr<Call>& call, Server& server,
                  std::optional<WallTime> freeze_seen) {
  Session& session = *call->session;
  const Transaction& transaction = call->transaction;
  if (loop_.tracing == Tracing::transactions)
    loop_.note(machine_.name, "  {} on {}", transaction.name, server.name);
  if (session.pinned) session.expires_at = loop_.now() + request_.terms.bound();
  std::optional<Machine::Trap> trap;
  if (machine_.trap && aims_at(machine_.trap->target, transaction)) trap.swap(machine_.trap);
  if (trap) trap->before_commit();
  cluster_.run(server, session, transaction, freeze_seen);
  if (!session.open) session.locks.clear();
  if (transaction.writes && call->meets(Mishap::lose_answer)) loop_.count("commits with no answer");
  answer(call, call->meets(Mishap::lose_answer) ? "the connection was closed" : nullptr);
  if (trap) trap->after_commit();
}

void Link::answer(const std::shared_ptr<Call>& call, const char* error) {
  travel(call->delay_by(Mishap::delay_answer), [this, call, error] {
    if (call->answered || call->session->silent || call->session != session_) return;
    call->answered = true;
    call->error = error;
    fiber_.wake();
  });
}

}  // namespace pgsolo::sim
