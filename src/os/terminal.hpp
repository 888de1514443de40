#pragma once

#include <sys/types.h>
#include <termios.h>

#include <optional>

#include "os/fd.hpp"
#include "os/signals.hpp"

namespace pgsolo::os {

/// Makes the command's process group act as part of this process's job on a terminal.
///
/// The command needs a group of its own, so that the kernel can kill it with its children. But a
/// terminal serves one group at a time, and a shell knows only ours. So the terminal is lent to
/// whichever of the two groups needs it, and a stop of one becomes a stop of both.
/// Without a controlling terminal, all of this does nothing. The stop signals must be blocked.
class JobControl {
 public:
  /// Lends the terminal at once, unless a pipeline or a script may be using it.
  JobControl(pid_t command_group, const InheritedSignals& inherited);
  JobControl(const JobControl&) = delete;
  JobControl& operator=(const JobControl&) = delete;
  ~JobControl() { finish(); }

  /// Takes the terminal back for good.
  void finish();

  void on_command_stopped(int signal);

  /// For a TSTP, TTIN or TTOU sent to this process.
  void on_stop_signal(int signal);
  void on_continued();

  /// Whether this is our own copy of a keystroke that the command has had already.
  [[nodiscard]] bool is_echo(const Signal& signal) const;

  /// Puts back the terminal's modes, for a command that was killed before it could.
  void restore_modes();

 private:
  [[nodiscard]] bool held_by(pid_t group) const;
  void lend();
  void take_back();
  void suspend(int signal, pid_t target);

  Fd terminal_;
  pid_t command_group_;
  /// In the command's group, it copies Ctrl-C and its kin to ours, so that a script ends too.
  pid_t witness_ = 0;
  bool wants_terminal_ = false;
  bool stop_passed_on_ = false;
  std::optional<termios> modes_;
};

/// The width of the terminal at `fd`, or nothing if it isn't one.
std::optional<std::size_t> terminal_width(int fd);

}  // namespace pgsolo::os
