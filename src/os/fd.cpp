#include "os/fd.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <system_error>

#include "core/failure.hpp"
#include "core/text.hpp"
#include "os/clock.hpp"

namespace pgsolo::os {
namespace {

int first_ready(std::vector<pollfd>& polled, int timeout) {
  while (::poll(polled.data(), polled.size(), timeout) < 0) {
    if (errno != EINTR) check(-1, "poll");
  }
  for (const pollfd& each : polled) {
    if (each.revents != 0) return each.fd;
  }
  return -1;
}

}  // namespace

void Fd::close() {
  if (fd_ >= 0) ::close(std::exchange(fd_, -1));
}

int check(int result, const char* operation) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), operation);
  return result;
}

std::pair<Fd, Fd> socket_pair() {
  std::array<int, 2> ends{};
  check(::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  return {Fd(ends[0]), Fd(ends[1])};
}

std::pair<Fd, Fd> make_pipe() {
  std::array<int, 2> ends{};
  check(::pipe2(ends.data(), O_CLOEXEC), "pipe");
  return {Fd(ends[0]), Fd(ends[1])};
}

Fd memory_file(std::string_view bytes) {
  Fd file(check(::memfd_create("input", MFD_CLOEXEC), "memfd_create"));
  write_all(file.get(), bytes);
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

int wait_readable(const std::vector<int>& fds, Instant until) {
  std::vector<pollfd> polled;
  polled.reserve(fds.size() + 1);
  for (const int fd : fds) polled.push_back({fd, POLLIN, 0});
  if (until == never) return first_ready(polled, -1);
  if (until <= now()) return first_ready(polled, 0);
  // poll's own timeout stands still during a suspend.
  if (std::optional<Timer> timer = Timer::if_possible()) {
    timer->set(until);
    polled.push_back({timer->fd(), POLLIN, 0});
    const int ready = first_ready(polled, -1);
    return ready == timer->fd() ? -1 : ready;
  }
  int ready = -1;
  while (ready < 0 && now() < until) ready = first_ready(polled, 10);
  return ready;
}

bool readable(int fd) { return fd >= 0 && wait_readable({fd}, Instant{}) == fd; }

int write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{fd, POLLOUT, 0};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

std::optional<std::string> read_all(int fd, std::size_t limit) {
  std::string bytes;
  std::array<char, 8192> buffer{};
  while (bytes.size() <= limit) {
    const ssize_t got = ::read(fd, buffer.data(), buffer.size());
    if (got == 0) break;
    if (got > 0) {
      bytes.append(buffer.data(), static_cast<std::size_t>(got));
    } else if (errno == EAGAIN) {
      wait_readable({fd}, never);
    } else if (errno != EINTR) {
      return std::nullopt;
    }
  }
  return bytes;
}

std::string read_file(const std::string& path, std::size_t limit) {
  const Fd file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::optional<std::string> bytes = file ? read_all(file.get(), limit) : std::nullopt;
  const int error = errno;
  const std::string name = path == "-" ? "standard input" : in_quotes(path);
  if (!bytes) throw BadInput(fmt::format("can't read {}: {}", name, std::strerror(error)));
  if (bytes->size() > limit) {
    throw BadInput(fmt::format("{} is larger than the limit of {} MiB", name, limit >> 20U));
  }
  return std::move(*bytes);
}

void reserve_standard_fds() {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0) check(::open("/dev/null", O_RDWR | O_CLOEXEC), "open /dev/null");
  }
}

bool is_shortage(int error) {
  return error == EMFILE || error == ENFILE || error == EAGAIN || error == ENOMEM ||
         error == ENOBUFS;
}

void SpareFds::fill() {
  for (Fd& spare : spares_) {
    if (!spare) spare = Fd(::eventfd(0, EFD_CLOEXEC));
  }
}

Event::Event() : fd_(check(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd")) {}

void Event::clear() {
  eventfd_t count = 0;
  ::eventfd_read(fd_.get(), &count);
}

void Event::raise() { ::eventfd_write(fd_.get(), 1); }

}  // namespace pgsolo::os
