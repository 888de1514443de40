#include "support/terminal.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace pgsolo::test {

Terminal::Terminal(const Words& variables, const std::string& folder)
    : master_(os::check(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), "posix_openpt")) {
  ::unlockpt(master_.get());
  const winsize size{.ws_row = 24, .ws_col = 80};
  ::ioctl(master_.get(), TIOCSWINSZ, &size);
  const std::string device = ::ptsname(master_.get());
  const auto attach = [&device] {
    const int terminal = ::open(device.c_str(), O_RDWR | O_CLOEXEC);
    for (int fd = 0; fd < 3; ++fd) ::dup2(terminal, fd);
  };
  shell_.emplace(Launch{.arguments = {"bash", "--norc", "--noprofile", "--noediting", "-i"},
                        .variables = variables + Words{fmt::format("PS1={}", prompt), "TERM=xterm",
                                                       "HISTFILE=/dev/null"},
                        .prepare = attach});
  expect(prompt);
  run("stty -echo; cd " + folder);
}

void Terminal::type(const std::string& keys) { os::write_all(master_.get(), keys); }

std::string Terminal::expect(const std::string& text) {
  const Instant until = os::now() + forever;
  while (!contains(unread_, text)) {
    if (os::wait_readable({master_.get()}, until) < 0 || os::now() > until)
      throw std::runtime_error(fmt::format("no {} in:\n{}", in_quotes(text), unread_));
    std::array<char, 4096> buffer{};
    const ssize_t got = ::read(master_.get(), buffer.data(), buffer.size());
    if (got > 0) unread_.append(buffer.data(), static_cast<std::size_t>(got));
  }
  std::string seen = unread_.substr(0, unread_.find(text) + text.size());
  unread_.erase(0, seen.size());
  return seen;
}

std::string Terminal::run(const std::string& line) {
  type(line + '\n');
  return expect(prompt);
}

}  // namespace pgsolo::test
