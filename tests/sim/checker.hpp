// The promises, judged by what really happens. Nothing here uses the protocol's own rules.
#pragma once

#include <list>
#include <map>
#include <set>

#include "sim/ledger/tables.hpp"
#include "sim/loop.hpp"

namespace pgsolo::sim {

/// What a server's commits have promised. It goes where they go in a failover, but unlike the
/// tables, it is never pruned or corrected.
struct Promises {
  /// By task and key.
  std::set<std::pair<std::string, std::string>> finished_keys;
  /// The highest order that has been claimed, by key.
  std::map<std::string, std::int64_t> orders;
  /// The tokens of the runs that have been claimed.
  std::set<std::pair<std::string, Token>> claims;
  /// When each item that must still run was last asked for.
  std::map<std::string, Time> asked;
};

class Checker {
 public:
  explicit Checker(Loop& loop) : loop_(loop) {}

  struct Command {
    std::string who;
    Lease run;
    /// The ids of the runs that it is nested in.
    std::vector<std::string> enclosing;
    Time started_at{0};
  };
  using Handle = std::list<Command>::iterator;

  /// No overlap, and growing tokens.
  Handle on_start(Command command);
  void on_end(Handle command, bool succeeded);

  /// No finished key is claimed again, no order after a higher one, and no item is lost.
  void on_commit(const Tables& tables, Promises& promises);

 private:
  void check_overlap(const Command& command);
  void check_token(const Command& command);

  Loop& loop_;
  std::list<Command> alive_;
  std::vector<Command> started_;
  /// When each item's latest successful command began.
  std::map<std::string, Time> succeeded_;
};

}  // namespace pgsolo::sim
