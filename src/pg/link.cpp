#include "pg/link.hpp"

#include <pqxx/pqxx>
#include <utility>

// libpqxx 6.4 deprecates the switch that keeps it from reconnecting, and 7.10 the error handler.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#if defined(__SANITIZE_ADDRESS__) && PQXX_VERSION_MAJOR < 7
// When a connection breaks under a statement, libpqxx 6.4 throws before it owns the error's
// result, and leaks its 2 KiB.
extern "C" __attribute__((visibility("default"))) const char* __lsan_default_suppressions() {
  return "leak:PQmakeEmptyPGresult";
}
extern "C" __attribute__((visibility("default"))) const char* __lsan_default_options() {
  return "print_suppressions=0";
}
#endif

namespace pgsolo::pg {
namespace {

class NoticeKeeper : public pqxx::errorhandler {
 public:
  explicit NoticeKeeper(pqxx::connection& connection) : pqxx::errorhandler(connection) {}
  bool operator()(const char* message) noexcept override {
    text_ += message;
    return false;
  }
  std::string take() { return std::exchange(text_, {}); }

 private:
  std::string text_;
};

/// libpqxx drops some SQLSTATEs, so they are read from the verbose "ERROR:  42501: text".
SqlError to_sql_error(const std::string& message) {
  constexpr std::size_t length = 5;
  const std::size_t colon = message.find(":  ");
  const std::size_t state = colon + 3;
  if (colon == std::string::npos || message.find(": ", state) != state + length)
    return {message, ""};
  const std::size_t text = state + length + 2;
  return {message.substr(text, message.find('\n', text) - text), message.substr(state, length)};
}

template <typename Call>
auto translated(const Call& call) {
  try {
    return call();
  } catch (const std::exception& error) {
    throw to_sql_error(error.what());
  }
}

Table to_table(const pqxx::result& result) {
  Table table;
  for (pqxx::row::size_type column = 0; column < result.columns(); ++column) {
    table.columns.emplace_back(result.column_name(column));
    table.types.push_back(result.column_type(column));
  }
  table.rows.reserve(static_cast<std::size_t>(result.size()));
  for (const auto& row : result) {
    auto& values = table.rows.emplace_back();
    values.reserve(table.columns.size());
    for (const auto& field : row) {
      values.push_back(field.is_null() ? std::nullopt : std::optional<std::string>(field.c_str()));
    }
  }
  return table;
}

}  // namespace

struct Link::State {
  explicit State(const std::string& conninfo) : connection(conninfo), notices(connection) {
#if PQXX_VERSION_MAJOR < 7
    // It would reconnect silently, without the lock.
    connection.inhibit_reactivation(true);
    connection.set_verbosity(pqxx::connection::verbose);
#else
    connection.set_verbosity(pqxx::error_verbosity::verbose);
#endif
  }
  pqxx::connection connection;
  NoticeKeeper notices;
};

Link::Link(const std::string& conninfo) {
  try {
    state_ = std::make_unique<State>(conninfo);
  } catch (const std::exception& error) {
    throw SqlError(error.what(), "");
  }
}

Link::~Link() = default;

Table Link::execute(const std::string& sql) {
  return translated([&] { return to_table(pqxx::nontransaction(state_->connection).exec(sql)); });
}

Table Link::execute_one(const std::string& sql) {
  return translated(
      [&] { return to_table(pqxx::nontransaction(state_->connection).exec_params(sql)); });
}

std::string Link::quote(const std::string& text) {
  return translated([&] { return state_->connection.quote(text); });
}

bool Link::take_notifications() {
  return translated([&] { return state_->connection.get_notifs() > 0; });
}

std::string Link::take_notices() { return state_->notices.take(); }
bool Link::is_open() const { return state_->connection.is_open(); }
int Link::socket() const { return state_->connection.sock(); }
int Link::announced_pid() const { return state_->connection.backendpid(); }
int Link::server_version() const { return state_->connection.server_version(); }

}  // namespace pgsolo::pg
