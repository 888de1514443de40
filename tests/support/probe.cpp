// The command that tests run under pgsolo. It holds a kernel file lock, which its descendants
// inherit, so an overlap is found exactly, and not by comparing times.
//
//   probe FOLDER NAME [WORD...]
//
//   lock=FILE    a file to lock; may be repeated. Default: the task, or the item
//   shared       a shared lock
//   slots=N      any one of N slots, and a shared lock
//   for=MS       end after this long; otherwise, when FOLDER/release.NAME or FOLDER/release exists
//   exit=N       the exit code
//   stubborn     start a grandchild that ignores TERM
//   daemon       start one in a session of its own too
//   hidden       make them undumpable, so that hidepid hides them
//   hopping      have them fork and call setsid every millisecond
//   leave        end without ending them
//
// It appends "start|overlap|term|end NAME PID TOKEN KEY" to FOLDER/events.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/host.hpp"
#include "os/process.hpp"
#include "os/signals.hpp"

namespace pgsolo {
namespace {

using namespace std::chrono_literals;

class Probe {
 public:
  explicit Probe(std::vector<std::string> arguments)
      : words_(std::move(arguments)), folder_(words_.at(0)), name_(words_.at(1)) {}

  int run() {
    os::SignalQueue term({SIGTERM});
    if (!take_locks()) note("overlap");
    if (contains(words_, "stubborn")) start_descendant(false);
    if (contains(words_, "daemon")) start_descendant(true);
    note("start");
    const Instant until = os::now() + std::chrono::milliseconds{number("for", 300'000)};
    while (os::now() < until && !exists("release") && !exists("release." + name_)) {
      if (os::wait_readable({term.fd()}, std::min(until, os::now() + 10ms)) < 0) continue;
      note("term");
      return 0;
    }
    note("end");
    // Or the guard might take them for leftovers.
    for (const os::Fd& descendant : descendants_) {
      if (!contains(words_, "leave")) os::wait_readable({descendant.get()}, never);
    }
    return static_cast<int>(number("exit", 0));
  }

 private:
  [[nodiscard]] std::vector<std::string> values(const std::string& option) const {
    std::vector<std::string> found;
    for (const std::string& word : words_) {
      if (word.starts_with(option + '=')) found.push_back(word.substr(option.size() + 1));
    }
    return found;
  }

  [[nodiscard]] std::int64_t number(const std::string& option, std::int64_t otherwise) const {
    return values(option).empty() ? otherwise
                                  : parse_integer(values(option).back()).value_or(otherwise);
  }

  [[nodiscard]] bool exists(const std::string& file) const {
    return ::access(fmt::format("{}/{}", folder_, file).c_str(), F_OK) == 0;
  }

  [[nodiscard]] int open(const std::string& file) const {
    return ::open(fmt::format("{}/{}", folder_, file).c_str(), O_WRONLY | O_APPEND | O_CREAT, 0666);
  }

  [[nodiscard]] bool lock(const std::string& file, int kind) const {
    return ::flock(open("lock." + file), kind | LOCK_NB) == 0;
  }

  [[nodiscard]] bool take_locks() const {
    std::vector<std::string> files = values("lock");
    if (files.empty())
      files.push_back(
          os::environment("PGSOLO_ITEM").value_or(os::environment("PGSOLO_TASK").value_or("task")));
    const std::int64_t slots = number("slots", 0);
    bool has_slot = slots == 0;
    for (std::int64_t slot = 0; slot < slots && !has_slot; ++slot)
      has_slot = lock(fmt::format("{}.{}", files.front(), slot), LOCK_EX);
    const int kind = slots > 0 || contains(words_, "shared") ? LOCK_SH : LOCK_EX;
    return has_slot && std::all_of(files.begin(), files.end(),
                                   [&](const std::string& file) { return lock(file, kind); });
  }

  /// It lives until the probe ends by itself, and for five minutes if the probe is killed.
  void start_descendant(bool own_session) {
    auto ready = os::make_pipe();
    os::fork_child([&] {
      if (own_session) ::setsid();
      if (::fork() != 0) return 0;
      if (contains(words_, "hidden")) ::prctl(PR_SET_DUMPABLE, 0);
      os::write_all(ready.second.get(), std::to_string(::getpid()));
      ready.second.close();
      const Instant until = os::now() + 5min;
      const std::string sign = fmt::format("over.{}", pid_);
      const bool hopping = contains(words_, "hopping");
      while (os::now() < until && !exists(sign)) {
        os::wait_readable({}, os::now() + (hopping ? 1ms : 10ms));
        if (hopping && ::fork() > 0) break;
        if (hopping) ::setsid();
      }
      return 0;
    });
    ready.second.close();
    const std::int64_t pid =
        parse_integer(os::read_all(ready.first.get(), 20).value_or("")).value_or(0);
    if (os::Fd process(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))); process)
      descendants_.push_back(std::move(process));
  }

  void note(const std::string& event) const {
    if (event == "end" && !contains(words_, "leave"))
      os::Fd(open(fmt::format("over.{}", pid_))).close();
    const std::string key =
        os::environment("PGSOLO_ITEM").value_or(os::environment("PGSOLO_ONCE").value_or("-"));
    os::write_all(os::Fd(open("events")).get(),
                  fmt::format("{} {} {} {} {}\n", event, name_, pid_,
                              os::environment("PGSOLO_TOKEN").value_or("0"), key));
  }

  std::vector<std::string> words_;
  std::string folder_;
  std::string name_;
  pid_t pid_ = ::getpid();
  /// Each is readable once its process has ended.
  std::vector<os::Fd> descendants_;
};

}  // namespace
}  // namespace pgsolo

int main(int argc, char** argv) { ::_exit(pgsolo::Probe({argv + 1, argv + argc}).run()); }
