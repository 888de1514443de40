#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "pg/ledger.hpp"
#include "run/request.hpp"

namespace pgsolo::run {

/// Permission to run, from an acknowledged write.
struct Grant {
  /// Has no keys if enclosing runs hold them all.
  Lease run;
  /// For the command: the run's own, or that of the run which it has joined.
  Token token = Token::none;
  /// 0 without a once-key or an item.
  std::int64_t attempt = 0;
  bool joined = false;
  Instant granted_at;
  /// When the lease runs out unless it is renewed.
  Instant deadline = never;
  /// The tasks whose old history is due to be dropped.
  std::vector<pg::Subject> untidy;
};

struct Refusal {
  enum class Reason {
    done,
    attempts_used,
    busy,
    /// A run with the same once-key is under way.
    duplicate,
    interrupted,
  };
  Reason reason = Reason::busy;
  std::string message;
};

struct Blocked {
  /// Stays the same for as long as the situation does.
  std::string state;
  /// The same, with ages and notes.
  std::string detail;
  /// For a progress line, if `detail` would be cut off too early.
  std::string brief;
  Instant retry_at;
  /// Whether it will soon pass by itself, so that a launcher without `--wait` sits it out too.
  bool passing = false;
  bool duplicate = false;
  Level level = Level::state;
};

using Attempt = std::variant<Grant, Refusal, Blocked>;
using Acquired = std::variant<Grant, Refusal>;

/// One way of asking for a lease: for a task, or for the next item of a queue.
class Contender {
 public:
  Contender() = default;
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;
  virtual ~Contender() = default;

  /// Starts asking for a new run.
  virtual void begin(const RunId& id) = 0;

  /// Looks at the ledger, and claims if it may. It holds no lock when it returns Blocked.
  virtual Attempt attempt(pg::Ledger& ledger) = 0;
  virtual void on_lost_contact() = 0;

  /// Whether the ledger may have a place in the line, or an unanswered claim, under the run's id.
  [[nodiscard]] virtual bool left_traces() const = 0;
};

struct Waiting {
  /// Readable when the caller wants to give up.
  int interrupt = -1;
  /// Called before each sleep, with what is being waited for.
  std::function<void(const std::string& state)> on_sleep;
};

/// Attempts until there is an answer, reconnecting as need be, within `request.wait`.
/// Throws Unavailable if the database is still away by then.
Acquired acquire(pg::Ledger& ledger, Contender& contender, const Request& request, const RunId& id,
                 const Waiting& waiting);

}  // namespace pgsolo::run
