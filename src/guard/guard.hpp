#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "guard/messages.hpp"
#include "guard/plan.hpp"
#include "os/family.hpp"

namespace pgsolo::guard {

/// The launcher's handle on its guard: a second process that is the command's parent, and ends it
/// on time whatever happens to the launcher. One guard can run its command many times in turn.
/// Orders never block, and may be given from any thread.
class Guard {
 public:
  /// Forks. There must be no database connection yet, or the guard would keep it open.
  /// Throws UnsafeSetup where descendants can't be found.
  Guard(const Plan& plan, const os::InheritedSignals& inherited);
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard();

  /// Has the process for this run forked ahead. From here until `settled`, the guard tidies the
  /// ledger if the launcher dies.
  void prepare(const RunId& run);
  void settled();

  /// The prepared process, which leads the command's group. Empty if the guard has died, or
  /// hasn't answered by `until`. Throws std::system_error if the guard couldn't prepare one.
  std::optional<pid_t> await_ready(Instant until);

  void start(const Start& start);
  void extend(Instant deadline);
  void signal(int number, bool whole_group);
  void stop(Cause cause);
  void hurry();
  void delivered();

  /// Waits for a report, until `interrupt` is readable or the time has come. If the guard has died,
  /// this kills what it left behind, and reports as the guard would have.
  std::optional<Message> next_report(int interrupt, Instant until = never);

  /// Whether a process has outlasted KILL, and is still there. The destructor then leaves the guard
  /// to wait for it.
  [[nodiscard]] bool stuck() const { return stuck_; }

  /// False once it has died, or has survivors that a later run must not be blamed for.
  [[nodiscard]] bool reusable() const { return reusable_; }

 private:
  [[nodiscard]] int fd() const { return socket_.get(); }
  std::optional<Message> kill_orphans(int interrupt, Instant until);

  os::Family family_;
  os::Fd socket_;
  pid_t pid_ = 0;
  Duration grace_;
  /// Children that this process had before, which are none of the command's.
  std::vector<pid_t> earlier_children_;
  int unanswered_ = 0;
  /// Whether the guard would have to end a command, or tidy the ledger, before it exits.
  bool unsettled_ = false;
  Instant died_at_ = never;
  bool reusable_ = true;
  bool stuck_ = false;
};

}  // namespace pgsolo::guard
