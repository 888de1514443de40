#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "os/clock.hpp"

namespace pgsolo::test {

using namespace std::chrono_literals;
using Path = std::filesystem::path;
using Words = std::vector<std::string>;

/// Far longer than anything takes, so that running into it means a hang.
inline constexpr Duration forever = 60s;

Words operator+(Words left, const Words& right);

/// Polls until the condition holds. Throws if it doesn't within the limit.
void await(const std::string& what, const std::function<bool()>& condition,
           Duration limit = forever);

/// Only for showing that something does not happen, or for making a fault last.
void let_pass(Duration duration);

std::string read_text(const Path& path);
void write_text(const Path& path, const std::string& text);
Words lines_of(const std::string& text);
std::size_t occurrences(const std::string& text, const std::string& part);

/// The program of this build, or the one that `PGSOLO_TESTED` names.
std::string tested_program();

/// The folder that all tests of a run share.
Path test_root();

/// A new folder that anyone may write to, removed with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();
  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

struct Launch {
  Words arguments;
  /// As `os::Command::variables`.
  Words variables;
  std::string input;
  /// As root, run as the user nobody.
  bool unprivileged = false;
  /// What the process gets if the test dies.
  int parting_signal = 9;
  /// Runs in the child, just before exec.
  std::function<void()> prepare;
};

struct Exit {
  /// As a shell shows it.
  int code = -1;
  bool by_signal = false;
  std::string out;
  std::string err;
};

/// A child in a session of its own, with its output in files. It is killed with this object.
class Process {
 public:
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  bool running();
  void signal(int number);
  Exit wait(Duration limit = forever);
  Exit end_with(int number);

  [[nodiscard]] std::string out() const { return read_text(files_ / "out"); }
  [[nodiscard]] std::string err() const { return read_text(files_ / "err"); }

  /// Waits until stdout and stderr together have the text that often.
  void await_output(const std::string& text, std::size_t times = 1) const;

 private:
  Scratch files_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

Exit execute(const Launch& launch);

/// Runs a tool, and returns its output. Throws if it fails.
std::string must_run(const Launch& launch, Duration limit = forever);

/// False for a zombie too.
bool alive(pid_t pid);
std::vector<pid_t> children_of(pid_t pid);

/// Waits until a process is in this state of /proc, such as T for stopped.
void await_state(pid_t pid, char state);

}  // namespace pgsolo::test
