// Finding this process's descendants, through the kernel's lists of children. A scan of /proc would
// be slower than a process that keeps forking, and blind to those that hidepid hides.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "os/fd.hpp"

namespace pgsolo::os {

struct Process {
  pid_t pid = 0;
  pid_t parent = 0;
  pid_t group = 0;
  pid_t session = 0;
  /// Running or in a short kernel wait, as opposed to asleep.
  bool active = false;
  /// Empty if /proc hides it. Its children are then hidden too, until it has died.
  std::string name;
};

/// The children of the main thread, to which a subreaper's orphans fall. The list is opened ahead,
/// so that reading it can't fail. Don't use it in a forked child.
class Family {
 public:
  /// Throws UnsafeSetup if the kernel doesn't show the list.
  Family();

  /// All of them, also those that are hidden or haven't been reaped.
  [[nodiscard]] std::vector<pid_t> children() const;

  /// The living descendants, parents first, without the children `spared` and theirs.
  [[nodiscard]] std::vector<Process> descendants(const std::vector<pid_t>& spared = {}) const;

  /// Sends KILL to all of those, and returns the ones that were still there.
  std::vector<Process> kill(
      const std::vector<pid_t>& spared = {}) const;  // NOLINT(modernize-use-nodiscard)

 private:
  Fd list_;
};

bool is_ancestor(pid_t pid);

/// "redis-server (pid 412), sleep (pid 413)", for the first ten.
std::string describe(const std::vector<Process>& processes);

}  // namespace pgsolo::os
