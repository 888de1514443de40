// The only face of libpqxx. This header and link.cpp stay valid C++17, because libpqxx 7 must be
// compiled with the standard that it was built with.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace pgsolo::pg {

struct Table {
  std::vector<std::string> columns;
  std::vector<unsigned> types;
  std::vector<std::vector<std::optional<std::string>>> rows;
};

/// Any failure of libpq or the server. The SQLSTATE is empty if the server gave none.
class SqlError : public std::runtime_error {
 public:
  SqlError(const std::string& message, std::string state)
      : std::runtime_error(message), state_(std::move(state)) {}
  [[nodiscard]] const std::string& state() const { return state_; }

 private:
  std::string state_;
};

/// A blocking connection that never reconnects by itself. Everything throws SqlError.
class Link {
 public:
  explicit Link(const std::string& conninfo);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  /// Sends any number of statements as one message, and returns the last one's rows.
  Table execute(const std::string& sql);

  /// The server rejects more than one statement here.
  Table execute_one(const std::string& sql);

  std::string quote(const std::string& text);

  /// Reads what has arrived, and says whether a notification was among it.
  bool take_notifications();

  /// The server's warnings since the last call, with their SQLSTATE and source location.
  std::string take_notices();

  [[nodiscard]] bool is_open() const;
  [[nodiscard]] int socket() const;

  /// The process id given at login, which a pooler makes up.
  [[nodiscard]] int announced_pid() const;
  [[nodiscard]] int server_version() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pgsolo::pg
