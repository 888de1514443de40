#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "os/fd.hpp"
#include "os/host.hpp"
#include "os/signals.hpp"

namespace pgsolo::os {

struct Command {
  std::vector<std::string> arguments;
  /// `NAME=value` sets a variable, and a bare `NAME` removes it.
  std::vector<std::string> variables;
  /// Whom to run as, with none of this process's environment or descriptors. Takes root.
  std::optional<Account> account;
  /// Where to run, if that can be entered. Empty for here.
  std::string directory;
  /// Descriptors to take the place of stdin, stdout and stderr, or -1 to inherit.
  std::array<int, 3> streams{-1, -1, -1};
};

/// A command's process, forked ahead into a process group of its own and held before exec.
/// It exits if this object goes first. The caller waits for it.
class HeldChild {
 public:
  /// The child closes `private_fds` at once.
  HeldChild(const Command& command, const InheritedSignals& signals, std::vector<int> private_fds);

  [[nodiscard]] pid_t pid() const { return pid_; }

  /// Lets the child exec with these further variables, unless it finds that `deadline` has passed.
  void release(Instant deadline, const std::vector<std::string>& variables);

  /// For a child that has ended: the errno that kept it from becoming the command, or 0.
  /// `ETIME` stands for the deadline.
  int exec_error();

 private:
  Fd gate_;
  pid_t pid_ = 0;
};

/// Replaces this process. Returns only if that fails.
void exec(const std::string& program, const std::vector<std::string>& arguments);

/// Applies changes in the form of `Command::variables` to this process.
void set_variables(const std::vector<std::string>& variables);

}  // namespace pgsolo::os
