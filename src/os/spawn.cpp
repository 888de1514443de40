#include "os/spawn.hpp"

#include <grp.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <boost/version.hpp>
#include <utility>
#if BOOST_VERSION >= 108600
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/error.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/posix.hpp>
#else
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
#endif

#include "core/failure.hpp"
#include "core/text.hpp"
#include "os/clock.hpp"

namespace pgsolo::os {
namespace {

#if BOOST_VERSION >= 108600
namespace process = boost::process::v1;
#else
namespace process = boost::process;
#endif

bool set_up(const Command& command, int gate) {
  int standard = STDIN_FILENO;
  for (const int stream : command.streams) {
    if (stream >= 0 && ::dup2(stream, standard) < 0) return false;
    ++standard;
  }
  if (const std::optional<Account>& account = command.account) {
    if (::initgroups(account->name.c_str(), account->gid) < 0 || ::setgid(account->gid) < 0 ||
        ::setuid(account->uid) < 0) {
      return false;
    }
    ::clearenv();
    for (int fd = STDERR_FILENO + 1; fd < gate; ++fd) ::close(fd);
    ::closefrom(gate + 1);
  }
  if (!command.directory.empty()) std::ignore = ::chdir(command.directory.c_str());
  return true;
}

/// A signal to every process of a service reaches the held child too, where it would stay pending
/// and strike the command. So signals are dropped until the gate opens. One that is seen only with
/// the gate open may be meant for the command, as a keystroke is, and is put back.
void drop_signals_until_readable(int gate) {
  const sigset_t all = all_signals();
  const Fd pending(::signalfd(-1, &all, SFD_CLOEXEC));
  for (signalfd_siginfo signal{}; wait_readable({gate, pending.get()}, never) != gate;) {
    if (::read(pending.get(), &signal, sizeof signal) <= 0) continue;
    if (signal.ssi_code != SI_KERNEL && !readable(gate)) continue;
    ::kill(::getpid(), static_cast<int>(signal.ssi_signo));
    return;
  }
}

/// Returns only if the command doesn't start, with the reason as an errno.
int become(const Command& command, const InheritedSignals& signals, int gate) {
  drop_signals_until_readable(gate);
  const ssize_t size = ::recv(gate, nullptr, 0, MSG_PEEK | MSG_TRUNC);
  if (size <= 0) return ECANCELED;
  std::string message(static_cast<std::size_t>(size), '\0');
  ::recv(gate, message.data(), message.size(), 0);
  const std::vector<std::string> lines = split(message, '\n');
  if (!set_up(command, gate)) return errno;
  set_variables(command.variables);
  set_variables({lines.begin() + 1, lines.end()});
  // The last look: everything before it may have been frozen for any length of time.
  if (now() >= Instant{Duration{parse_integer(lines.front()).value_or(0)}}) return ETIME;
  signals.restore();
  exec(command.arguments.front(), command.arguments);
  return errno;
}

}  // namespace

HeldChild::HeldChild(const Command& command, const InheritedSignals& signals,
                     std::vector<int> private_fds) {
  Fd far_end;
  std::tie(gate_, far_end) = socket_pair();
  // The handler execs by itself, since execvp searches PATH, runs scripts that have no #! line,
  // and leaves an errno. With ignore_error, Boost doesn't wait for that exec.
  const auto hold = [&](auto& /*executor*/) {
    const int error = become(command, signals, far_end.get());
    ::send(far_end.get(), &error, sizeof error, MSG_NOSIGNAL);
    ::_exit(error == ENOENT || error == ENOTDIR ? exit_code::not_found : exit_code::not_executable);
  };
  private_fds.push_back(gate_.get());
  process::child child(process::posix::fd.close(private_fds), process::extend::on_exec_setup = hold,
                       process::ignore_error);
  // Boost's own wait can't tell a signal from an exit code.
  child.detach();
  pid_ = check(child.id(), "fork");
  check(::setpgid(pid_, pid_), "setpgid");
}

void HeldChild::release(Instant deadline, const std::vector<std::string>& variables) {
  std::string message = std::to_string(deadline.time_since_epoch().count());
  for (const std::string& variable : variables) message += '\n' + variable;
  ::send(gate_.get(), message.data(), message.size(), MSG_NOSIGNAL);
}

int HeldChild::exec_error() {
  int error = 0;
  return ::recv(gate_.get(), &error, sizeof error, MSG_DONTWAIT) > 0 ? error : 0;
}

void exec(const std::string& program, const std::vector<std::string>& arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments)
    pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);
  ::execvp(program.c_str(), pointers.data());
}

void set_variables(const std::vector<std::string>& variables) {
  for (const std::string& variable : variables) {
    const std::size_t equals = variable.find('=');
    if (equals == std::string::npos) {
      ::unsetenv(variable.c_str());
    } else {
      ::setenv(variable.substr(0, equals).c_str(), variable.substr(equals + 1).c_str(), 1);
    }
  }
}

}  // namespace pgsolo::os
