#include "os/terminal.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/clock.hpp"
#include "os/process.hpp"

namespace pgsolo::os {
namespace {

bool is_pipe(int fd) {
  struct stat status {};
  return ::fstat(fd, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

/// The parent has threads, so the child makes system calls only. It ends at a SIGRTMAX, which is
/// delivered after any keystroke that is pending.
pid_t start_witness(pid_t watched_group) {
  const pid_t parent = ::getpid();
  const pid_t our_group = ::getpgrp();
  const sigset_t awaited = signal_set({SIGINT, SIGQUIT, SIGHUP, SIGWINCH, SIGRTMAX});
  const SignalBlock inherited_by_the_child(all_signals());
  const pid_t witness = fork_child([&] {
    die_with(parent);
    ::closefrom(0);
    for (siginfo_t info{}; ::sigwaitinfo(&awaited, &info) != SIGRTMAX; info = {}) {
      if (info.si_code == SI_KERNEL) ::kill(-our_group, info.si_signo);
    }
    return 0;
  });
  ::setpgid(witness, watched_group);
  return witness;
}

}  // namespace

JobControl::JobControl(pid_t command_group, const InheritedSignals& inherited)
    : terminal_(::open("/dev/tty", O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)),
      command_group_(command_group) {
  if (!terminal_) return;
  const bool alone =
      ::isatty(STDIN_FILENO) == 1 && !is_pipe(STDOUT_FILENO) && !is_pipe(STDERR_FILENO);
  // A command asks for the terminal by being stopped, which one that ignores TTIN never is.
  wants_terminal_ = alone || inherited.muted(SIGTTIN);
  if (wants_terminal_ && held_by(::getpgrp())) lend();
}

void JobControl::finish() {
  take_back();
  // It may have been killed with the group, and reaped.
  if (witness_ != 0 && is_child(witness_)) {
    ::kill(witness_, SIGRTMAX);
    ::kill(witness_, SIGCONT);
    reap(witness_, now() + std::chrono::seconds{2});
  }
}

void JobControl::on_command_stopped(int signal) {
  if (!terminal_) return;
  const bool asks = signal == SIGTTIN || signal == SIGTTOU;
  wants_terminal_ = wants_terminal_ || asks;
  if (std::exchange(stop_passed_on_, false)) {
    // Whatever it stopped for: a CONT now would wipe out the TSTP that is pending.
    suspend(SIGTSTP, ::getpid());
  } else if (asks && (held_by(::getpgrp()) || held_by(command_group_))) {
    on_continued();
  } else if (asks || held_by(command_group_)) {
    suspend(asks ? signal : SIGTSTP, 0);
  }
}

void JobControl::on_stop_signal(int signal) {
  if (signal != SIGTSTP && held_by(command_group_)) {
    // Another member of our job, such as a pager, wants the terminal.
    take_back();
    wants_terminal_ = false;
    ::kill(0, SIGCONT);
  } else if (terminal_) {
    // We follow once the command has stopped; if it runs on, its lease must too.
    stop_passed_on_ = true;
    ::kill(-command_group_, SIGTSTP);
  }
}

void JobControl::on_continued() {
  if (!terminal_) return;
  stop_passed_on_ = false;
  if (wants_terminal_ && held_by(::getpgrp())) lend();
  ::kill(-command_group_, SIGCONT);
}

bool JobControl::is_echo(const Signal& signal) const {
  return witness_ != 0 && signal.sender == witness_;
}

void JobControl::restore_modes() {
  if (modes_ && held_by(command_group_)) ::tcsetattr(terminal_.get(), TCSANOW, &*modes_);
}

bool JobControl::held_by(pid_t group) const {
  return terminal_ && ::tcgetpgrp(terminal_.get()) == group;
}

void JobControl::lend() {
  if (witness_ == 0) {
    witness_ = start_witness(command_group_);
    if (termios modes{}; ::tcgetattr(terminal_.get(), &modes) == 0) modes_ = modes;
  }
  ::tcsetpgrp(terminal_.get(), command_group_);
}

void JobControl::take_back() {
  if (held_by(command_group_)) ::tcsetpgrp(terminal_.get(), ::getpgrp());
}

void JobControl::suspend(int signal, pid_t target) {
  take_back();
  ::kill(target, signal);
  deliver_pending(signal);
  // If no shell watches over our group, the kernel ignores the stop and no CONT will come.
  if (held_by(::getpgrp())) on_continued();
}

std::optional<std::size_t> terminal_width(int fd) {
  winsize size{};
  if (::ioctl(fd, TIOCGWINSZ, &size) < 0) return std::nullopt;
  return size.ws_col == 0 ? 80 : size.ws_col;
}

}  // namespace pgsolo::os
