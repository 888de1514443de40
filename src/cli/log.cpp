#include "cli/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include "cli/json.hpp"
#include "cli/table.hpp"
#include "os/fd.hpp"
#include "os/terminal.hpp"

namespace pgsolo::cli {
namespace {

spdlog::level::level_enum to_spdlog(Level level) {
  if (level == Level::error) return spdlog::level::err;
  if (level == Level::warning) return spdlog::level::warn;
  return level == Level::detail ? spdlog::level::debug : spdlog::level::info;
}

std::shared_ptr<spdlog::logger> make_logger(bool json) {
  auto logger =
      std::make_shared<spdlog::logger>("pgsolo", std::make_shared<spdlog::sinks::stderr_sink_st>());
  logger->set_pattern(json ? R"({"time":"%Y-%m-%dT%H:%M:%S.%fZ","level":"%l",%v})" : "%n: %v",
                      spdlog::pattern_time_type::utc);
  logger->set_level(spdlog::level::debug);
  return logger;
}

}  // namespace

void Log::configure(const Options& options) {
  json_ = options.choice("log-format") == "json";
  logger_.reset();
  verbose_ = options.flag("verbose");
  quiet_ = options.flag("quiet");
  if (verbose_ && quiet_) throw BadInput("-v and -q contradict each other; keep one");
  const std::vector<std::string> known(warning_ids.begin(), warning_ids.end());
  options.read_all("mute", [&](std::string ids) {
    std::replace(ids.begin(), ids.end(), ',', ' ');
    for (const std::string& id : split(ids, ' ')) {
      if (!id.empty() && !contains(known, id))
        throw BadInput(fmt::format("{} is not one of {}", in_quotes(id), join(known, ", ")));
      muted_.push_back(id);
    }
    return ids;
  });
}

void Log::say(Level level, const std::string& message) {
  const bool hidden =
      (level == Level::detail && !verbose_) ||
      (level == Level::state && !verbose_ && !states_ && ::isatty(STDERR_FILENO) != 1);
  if (!hidden) write(level, "", message);
}

void Log::warn(std::string_view id, const std::string& message) {
  if (!contains(muted_, id)) write(Level::warning, id, message);
}

void Log::write(Level level, std::string_view id, const std::string& message) {
  if (quiet_ && level != Level::error) return;
  const std::string safe = printable(redact(message));
  std::string line;
  if (json_) {
    if (!id.empty()) line += fmt::format("\"id\":{},", json_string(id));
    if (!task_.empty()) line += fmt::format("\"task\":{},", json_string(task_));
    line += "\"message\":" + json_string(safe);
  } else {
    line = fmt::format("{}{}{}", id.empty() ? "" : fmt::format("warning [{}]: ", id),
                       task_.empty() ? "" : task_ + ": ", safe);
  }
  const std::lock_guard lock(mutex_);
  clear_progress();
  // Most runs say nothing, and never pay for a logger.
  if (!logger_) logger_ = make_logger(json_);
  // As a plain string, which is never read as a format.
  logger_->log(to_spdlog(level), spdlog::string_view_t(line));
}

bool Log::shows_progress() const {
  if (quiet_ || json_ || ::isatty(STDERR_FILENO) != 1) return false;
  // A job in the background would draw over the prompt.
  const pid_t foreground = ::tcgetpgrp(STDERR_FILENO);
  return foreground < 0 || foreground == ::getpgrp();
}

void Log::progress(const std::string& line) {
  const std::lock_guard lock(mutex_);
  clear_progress();
  if (line.empty() || !shows_progress()) return;
  os::write_all(STDERR_FILENO, shorten(printable(redact(line)),
                                       os::terminal_width(STDERR_FILENO).value_or(80) - 1));
  progress_shown_ = true;
}

void Log::clear_progress() {
  if (std::exchange(progress_shown_, false)) os::write_all(STDERR_FILENO, "\r\033[K");
}

std::string redact(std::string text) {
  for (std::size_t at = 0; (at = text.find("://", at)) != std::string::npos; at += 3) {
    const std::size_t colon = text.find(':', at + 3);
    const std::size_t host = text.rfind('@', text.find(' ', at));
    if (host != std::string::npos && colon < host) text.replace(colon + 1, host - colon - 1, "***");
  }
  constexpr std::string_view keyword = "password=";
  for (std::size_t at = 0; (at = text.find(keyword, at)) != std::string::npos;) {
    at += keyword.size();
    const std::size_t end =
        text[at] == '\'' ? text.find('\'', at + 1) : text.find_first_of(" &", at);
    text.replace(at, end - at, "***");
  }
  return text;
}

}  // namespace pgsolo::cli
