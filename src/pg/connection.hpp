#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "core/failure.hpp"
#include "core/time.hpp"
#include "os/clock.hpp"
#include "pg/link.hpp"

namespace pgsolo::pg {

/// When to give up on a call.
struct Limit {
  Instant deadline = never;
  /// A descriptor that becomes readable when the caller has lost interest. A statement under way
  /// still gets a moment to finish.
  int interrupt = -1;
};

/// A limit was reached with no answer.
class NoAnswer : public Unavailable {
 public:
  NoAnswer()
      : Unavailable(
            "the database did not answer in time; check the network and the server's load") {}
};

/// A thread that shuts the socket down under a call that is overdue, since libpq blocks.
/// A statement is never cancelled: a cancelled commit reports success without the standby.
class Watchdog {
 public:
  Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// Returns what `call` does. Throws NoAnswer if it had to be cut short. Safe from several
  /// threads.
  Table within(int socket, Limit limit, const std::function<Table()>& call);

 private:
  struct Watch {
    int socket = -1;
    Limit limit;
    bool cut = false;
  };
  void serve();
  void set_timer();

  os::Timer timer_;
  std::mutex mutex_;
  std::list<Watch> watches_;
  bool closing_ = false;
  std::thread thread_;
};

/// A Link on which no call outlasts its limit.
class Connection {
 public:
  /// Blocks until it has logged in. Throws SqlError.
  Connection(const std::string& conninfo, std::shared_ptr<Watchdog> watchdog);

  /// Runs a call on the link. Throws SqlError, or NoAnswer, after which the link is dead.
  Table within(Limit limit, const std::function<Table(Link&)>& call);

  /// The same for statements, which no proxy may hand to a standby.
  Table execute(const std::string& sql, Limit limit);

  /// For what doesn't block.
  [[nodiscard]] Link& link() { return link_; }

 private:
  std::shared_ptr<Watchdog> watchdog_;
  Link link_;
  /// libpq may close its own descriptor at any error, and the number may then be reused.
  os::Fd socket_;
};

/// With this in front, pgpool sends a SELECT to the primary.
inline constexpr const char* for_the_primary = "/*NO LOAD BALANCE*/ ";

}  // namespace pgsolo::pg
