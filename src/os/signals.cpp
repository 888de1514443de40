#include "os/signals.hpp"

#include <sys/signalfd.h>
#include <unistd.h>

#include <cstring>

namespace pgsolo::os {
namespace {

bool ignored(int signal) {
  struct sigaction action {};
  ::sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

}  // namespace

InheritedSignals InheritedSignals::capture() {
  InheritedSignals state;
  ::pthread_sigmask(SIG_BLOCK, nullptr, &state.mask_);
  state.child_ignored_ = ::signal(SIGCHLD, SIG_DFL) == SIG_IGN;
  return state;
}

void InheritedSignals::restore() const {
  if (child_ignored_) ::signal(SIGCHLD, SIG_IGN);
  ::pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
}

bool InheritedSignals::muted(int signal) const {
  return ignored(signal) || ::sigismember(&mask_, signal) == 1;
}

SignalQueue::SignalQueue(const std::vector<int>& signals) {
  const sigset_t set = signal_set(signals);
  block_signals(set);
  fd_ = Fd(check(::signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK), "signalfd"));
}

std::optional<Signal> SignalQueue::take() {
  signalfd_siginfo info{};
  if (::read(fd_.get(), &info, sizeof info) <= 0) return std::nullopt;
  return Signal{static_cast<int>(info.ssi_signo), info.ssi_code == SI_KERNEL,
                static_cast<pid_t>(info.ssi_pid)};
}

SignalBlock::SignalBlock(const sigset_t& signals) {
  ::pthread_sigmask(SIG_BLOCK, &signals, &before_);
}

SignalBlock::~SignalBlock() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

sigset_t signal_set(const std::vector<int>& signals) {
  sigset_t set;
  ::sigemptyset(&set);
  for (const int signal : signals) ::sigaddset(&set, signal);
  return set;
}

sigset_t all_signals() {
  sigset_t set;
  ::sigfillset(&set);
  return set;
}

void block_signals(const sigset_t& signals) { ::pthread_sigmask(SIG_BLOCK, &signals, nullptr); }

void deliver_pending(int signal) {
  const sigset_t set = signal_set({signal});
  ::pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
  block_signals(set);
}

std::string signal_name(int signal) {
  const char* name = ::sigabbrev_np(signal);
  return name != nullptr ? name : std::to_string(signal);
}

}  // namespace pgsolo::os
