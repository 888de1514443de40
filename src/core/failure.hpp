#pragma once

#include <stdexcept>
#include <string>

namespace pgsolo {

namespace exit_code {
inline constexpr int ok = 0;
inline constexpr int check_failed = 1;
inline constexpr int usage = 64;
inline constexpr int unreachable = 69;
inline constexpr int internal = 70;
inline constexpr int attempts_used = 73;
inline constexpr int output_lost = 74;
inline constexpr int busy = 75;
inline constexpr int stopped = 76;
inline constexpr int unsafe = 78;
inline constexpr int timed_out = 124;
inline constexpr int not_executable = 126;
inline constexpr int not_found = 127;
inline constexpr int signal_base = 128;
}  // namespace exit_code

/// A fault that the user can mend. The message names its cause and its fix.
class Failure : public std::runtime_error {
 public:
  Failure(int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] int code() const { return code_; }

 private:
  int code_;
};

class BadInput : public Failure {
 public:
  explicit BadInput(const std::string& message) : Failure(exit_code::usage, message) {}
};

class UnsafeSetup : public Failure {
 public:
  explicit UnsafeSetup(const std::string& message) : Failure(exit_code::unsafe, message) {}
};

/// The one address that was given leads to a standby, or to a server that is read-only.
class NotPrimary : public UnsafeSetup {
 public:
  using UnsafeSetup::UnsafeSetup;
};

/// The database gave no answer, and a later try may get one. A write may still have committed.
class Unavailable : public Failure {
 public:
  explicit Unavailable(const std::string& message, int code = exit_code::unreachable)
      : Failure(code, message) {}
};

/// Whether a later try may succeed with nothing mended, as after a restart or a switchover.
inline bool may_pass(const Failure& failure) {
  return dynamic_cast<const Unavailable*>(&failure) != nullptr ||
         dynamic_cast<const NotPrimary*>(&failure) != nullptr;
}

}  // namespace pgsolo
