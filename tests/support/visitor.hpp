// An HTTP client that can send anything, and as slowly as it likes.
#pragma once

#include "os/fd.hpp"
#include "support/process.hpp"

namespace pgsolo::test {

struct Answer {
  /// 0 if the server closed the connection with none.
  int code = 0;
  std::string head;
  std::string body;
};

class Visitor {
 public:
  /// Connects to loopback.
  explicit Visitor(int port);

  /// Returns false if the server has closed the connection.
  bool send(const std::string& bytes) const;  // NOLINT(modernize-use-nodiscard)

  /// The next one. After a HEAD, no body is to come.
  Answer receive(bool with_body = true);

  /// Whether the server has sent something, or closed.
  [[nodiscard]] bool has_news() const { return os::readable(socket_.get()); }

 private:
  bool fill();

  os::Fd socket_;
  std::string input_;
};

/// `headers` are whole lines.
std::string request_for(const std::string& target,
                        const std::string& headers = "Host: localhost\r\n");
Answer ask(int port, const std::string& request);

/// Waits until `pgsolo serve` says where it listens.
int port_of(const Process& server);

}  // namespace pgsolo::test
