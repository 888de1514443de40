#pragma once

#include <optional>
#include <string>

#include "os/fd.hpp"
#include "support/process.hpp"

namespace pgsolo::test {

/// An interactive bash on a pseudo-terminal of 80 columns, with echo off.
class Terminal {
 public:
  Terminal(const Words& variables, const std::string& folder);

  void type(const std::string& keys);

  /// Waits for the text, and returns all that came since the last match, up to its end.
  std::string expect(const std::string& text);

  /// Types a line, and returns its output when the prompt is back.
  std::string run(const std::string& line);
  void hang_up() { master_.close(); }

  static constexpr const char* prompt = "<ready>";

 private:
  os::Fd master_;
  std::optional<Process> shell_;
  std::string unread_;
};

}  // namespace pgsolo::test
