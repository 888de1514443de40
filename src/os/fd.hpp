#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/time.hpp"

namespace pgsolo::os {

/// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    other.close();
    return *this;
  }
  ~Fd() { close(); }

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  void close();

 private:
  int fd_ = -1;
};

/// Returns `result`, or throws std::system_error naming the operation if it is negative.
int check(int result, const char* operation);

/// Connected sockets that keep message boundaries and close on exec.
std::pair<Fd, Fd> socket_pair();

/// The reading and the writing end, which close on exec.
std::pair<Fd, Fd> make_pipe();

/// A file with no name, to be read from its start.
Fd memory_file(std::string_view bytes);

/// Waits until one of `fds` is readable or closed, and returns the first that is.
/// Returns -1 at `until`. Negative entries are passed over. It works with no descriptor to spare.
int wait_readable(const std::vector<int>& fds, Instant until);
bool readable(int fd);

/// Returns 0, or the errno at which it gave up, as when the reader has gone.
int write_all(int fd, std::string_view bytes);

/// Reads to the end, or until more than `limit` bytes have come. Empty on an error, with errno set.
std::optional<std::string> read_all(int fd, std::size_t limit);

/// Throws BadInput if the file can't be read or has more than `limit` bytes. `-` is stdin.
std::string read_file(const std::string& path, std::size_t limit);

/// Occupies a closed stdin, stdout or stderr, so that no socket gets its number and its writes.
/// A command still finds it closed.
void reserve_standard_fds();

/// Whether an errno says that descriptors, processes, threads or memory have run out.
bool is_shortage(int error);

/// Descriptors that are held only to be given up when some are needed.
class SpareFds {
 public:
  /// Takes as many as it can get.
  void fill();
  void give_up() { spares_ = {}; }

 private:
  std::array<Fd, 8> spares_;
};

/// A flag that one thread raises and another polls.
class Event {
 public:
  Event();
  void raise();
  void clear();
  [[nodiscard]] int fd() const { return fd_.get(); }

 private:
  Fd fd_;
};

}  // namespace pgsolo::os
