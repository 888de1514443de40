#include "cli/password.hpp"

#include "core/duration.hpp"
#include "core/failure.hpp"
#include "core/text.hpp"
#include "os/helper.hpp"
#include "os/process.hpp"

namespace pgsolo::cli {
namespace {

constexpr Duration longest_fetch = std::chrono::seconds{30};

/// No message shows the script or its stdout.
std::string fetch_password(const std::string& script, const os::InheritedSignals& inherited) {
  const os::HelperResult result = os::run_helper(
      {.command = {.arguments = {"/bin/sh", "-c", script}}, .timeout = longest_fetch}, inherited);
  if (result.code != 0) {
    const std::string message = "--password-command " + result.problem(longest_fetch);
    if (const int code = result.code.value_or(0);
        code == exit_code::not_found || code == exit_code::not_executable)
      throw Failure(exit_code::unreachable, message);
    throw Unavailable(message);
  }
  std::string password =
      result.out.substr(0, result.out.find_first_of(std::string_view("\r\n\0", 3)));
  if (password.empty())
    throw Unavailable("--password-command printed no password on its first line");
  return password;
}

}  // namespace

void use_password_command(pg::Target& target, const std::string& script,
                          const os::InheritedSignals& inherited) {
  if (!script.empty())
    target.fetch_password = [script, inherited] { return fetch_password(script, inherited); };
}

}  // namespace pgsolo::cli
