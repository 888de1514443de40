#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "core/failure.hpp"
#include "core/time.hpp"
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

/// A Link on which no call outlasts its limit. libpq blocks, in name lookups too, so a thread
/// makes the connection, and then stays to shut the socket down under a call that is overdue.
/// A statement is never cancelled: a cancelled commit reports success without the standby.
class Connection {
 public:
  /// Throws SqlError or NoAnswer.
  Connection(const std::string& conninfo, Limit limit);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  /// Runs a call on the link. Throws SqlError, or NoAnswer, after which the link is dead.
  Table within(Limit limit, const std::function<Table(Link&)>& call);
  Table execute(const std::string& sql, Limit limit);

  /// For what doesn't block.
  [[nodiscard]] Link& link() const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace pgsolo::pg
