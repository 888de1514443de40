#include "pg/pooler.hpp"

#include <array>
#include <atomic>

#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/thread.hpp"
#include "pg/rows.hpp"
#include "pg/sql.hpp"

namespace pgsolo::pg {
namespace {

using namespace std::chrono_literals;

constexpr int rounds = 20;

std::int64_t backend_of(Connection& connection, std::string_view before, Limit limit) {
  return to_rows(connection.execute(fmt::format("{}{}", before, sql::backend.text), limit))
      .at(0)
      .integer("pid");
}

/// Begins a transaction on another thread, since a full pool makes that wait.
class OtherClient {
 public:
  OtherClient(Connection& connection, Instant deadline)
      : thread_(os::start_thread([this, &connection, deadline] {
          try {
            backend_ = backend_of(connection, "BEGIN; ", {deadline, given_up_.fd()});
          } catch (const SqlError&) {
            // PgBouncer hangs up as well, and libpqxx then loses the reason.
            refused_ = true;
          } catch (const std::exception&) {
            backend_ = 0;
          }
          answered_.raise();
        })) {}
  OtherClient(const OtherClient&) = delete;
  OtherClient& operator=(const OtherClient&) = delete;
  ~OtherClient() {
    given_up_.raise();
    thread_.join();
  }

  bool answered(Instant until) { return os::wait_readable({answered_.fd()}, until) >= 0; }
  [[nodiscard]] std::int64_t backend() const { return backend_; }
  [[nodiscard]] bool refused() const { return refused_; }

 private:
  os::Event answered_;
  os::Event given_up_;
  std::atomic<std::int64_t> backend_ = 0;
  std::atomic<bool> refused_ = false;
  std::thread thread_;
};

}  // namespace

std::string_view name_of(Pooling pooling) {
  constexpr std::array<std::string_view, 4> names{"none", "session", "transaction", "statement"};
  return names.at(static_cast<std::size_t>(pooling));
}

Pooling probe_pooler(Connection& first, std::int64_t backend, Dialer& dialer, Limit limit) {
  std::unique_ptr<Connection> second = dialer.repeat(limit);
  int refusals = 0;
  const auto first_stays = [&] { return backend_of(first, "", limit) == backend; };
  for (int round = 0; round < rounds; ++round) {
    OtherClient other(*second, limit.deadline);
    // A transaction pooler serves in order, so it would never answer the first connection again
    // and again while the second one waits. A full session pool does.
    for (int overtaken = 0; !other.answered(os::now() + 60ms); ++overtaken) {
      if (overtaken == 4) return Pooling::session;
      if (!first_stays()) return Pooling::transaction;
    }
    if (other.refused()) {
      first_stays();  // It throws if the pooler or the server has gone instead.
      // One refusal may be a connection that was dropped by chance.
      if (++refusals == 3) return Pooling::statement;
      second = dialer.repeat(limit);
      continue;
    }
    if (other.backend() == 0) throw NoAnswer();
    const bool shared = other.backend() == backend || !first_stays();
    // Leaving in mid-transaction would cost the pool a server connection.
    second->execute("ROLLBACK", limit);
    if (shared) return Pooling::transaction;
  }
  return Pooling::session;
}

std::string pooler_problem(Pooling pooling) {
  if (pooling == Pooling::session) {
    return "the connection goes through a session pooler or a proxy: this works, but each run ties "
           "up one of its "
           "server connections, and a change to transaction mode would stop runs";
  }
  return fmt::format(
      "the connection goes through a pooler in {} mode, where an advisory lock would stay behind "
      "on a connection that others share",
      name_of(pooling));
}

std::string pooler_fix(Pooling pooling) {
  return pooling == Pooling::session
             ? "connect to PostgreSQL's own port, or add --pooled, or --mute pooler"
             : "connect to PostgreSQL's own port, or add --pooled";
}

}  // namespace pgsolo::pg
