#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "core/reporter.hpp"

namespace spdlog {
class logger;
}

namespace pgsolo::cli {

/// Writes messages to stderr, one a line, with no password and nothing that steers a terminal.
class Log : public Reporter {
 public:
  /// Applies `-v`, `-q`, `--mute` and `--log-format`. Throws BadInput.
  void configure(const Options& options);

  /// For a command that runs for ever: changes of state are logged off a terminal too.
  void show_states() { states_ = true; }

  /// Says what each message is about, where several tasks share a log.
  void set_task(const std::string& task) { task_ = task; }

  /// For a process that has left it to another to warn about the database's set-up.
  void mute_setup_warnings() {
    muted_.insert(muted_.end(), {"pooler", "async-failover", "timeline"});
  }

  void say(Level level, const std::string& message) override;
  void warn(std::string_view id, const std::string& message) override;
  void progress(const std::string& line) override;

  [[nodiscard]] bool json() const { return json_; }
  [[nodiscard]] bool shows_progress() const;

 private:
  void write(Level level, std::string_view id, const std::string& message);
  void clear_progress();

  std::mutex mutex_;
  std::shared_ptr<spdlog::logger> logger_;
  std::vector<std::string> muted_;
  std::string task_;
  bool verbose_ = false;
  bool quiet_ = false;
  bool states_ = false;
  bool json_ = false;
  bool progress_shown_ = false;
};

/// Hides the password of any URL or connection string in the text.
std::string redact(std::string text);

}  // namespace pgsolo::cli
