#include "pg/errors.hpp"

#include <algorithm>
#include <array>

#include "core/failure.hpp"
#include "core/text.hpp"
#include "pg/pooler.hpp"

namespace pgsolo::pg {
namespace {

// libpq gives no SQLSTATE for a failed connection, so these are its words and the server's.
// In another language they don't match, and the failure counts as one that may pass.
constexpr std::array<std::string_view, 12> lasting_causes{
    "authentication failed", "password supplied", "pg_hba.conf",           "does not exist",
    "certificate",           "no such database",  "no such user",          "permission denied for",
    "not permitted to log",  "invalid ",          "definition of service", "does not support SSL"};

bool names_standby(std::string_view line) {
  return contains(line, "is read-only") || contains(line, "hot standby mode");
}

/// One entry for each host, without libpq's indented hints.
std::vector<std::string> causes_in(const SqlError& error) {
  std::vector<std::string> causes;
  for (const std::string& line : split(error.what(), '\n')) {
    if (!line.empty() && line.front() != '\t' && !contains(causes, line)) causes.push_back(line);
  }
  return causes;
}

}  // namespace

bool misses_table_or_column(const SqlError& error) {
  return error.state() == state::undefined_table || error.state() == "42703";
}

bool is_conflict(const SqlError& error) {
  return error.state() == "40001" || error.state() == "40P01" || error.state() == "55P03";
}

bool is_outage(const SqlError& error) {
  // Connections, resources, shutdowns, I/O.
  const std::string& state = error.state();
  return state.starts_with("08") || state.starts_with("53") || state.starts_with("57P") ||
         state.starts_with("58");
}

bool found_only_standbys(const SqlError& error) { return names_standby(error.what()); }

std::string standby_message() {
  return "the server is a standby or read-only, and a lock on it would exclude nobody; give the "
         "primary's "
         "address, or list all the hosts so that the primary is chosen";
}

void throw_connect_failure(const SqlError& error) {
  const std::vector<std::string> causes = causes_in(error);
  if (std::all_of(causes.begin(), causes.end(), names_standby)) {
    // Among several hosts, one may be about to be promoted.
    if (causes.size() > 1) throw Unavailable(standby_message(), exit_code::unsafe);
    throw UnsafeSetup(standby_message());
  }
  const std::string message = fmt::format(
      "can't connect to the database: {}; check the server, and -d, PGSOLO_DATABASE_URL or the "
      "config file",
      join(causes, "; "));
  const auto lasts = [](const std::string& cause) {
    return std::any_of(lasting_causes.begin(), lasting_causes.end(),
                       [&cause](std::string_view words) { return contains(cause, words); });
  };
  if (std::all_of(causes.begin(), causes.end(), lasts))
    throw Failure(exit_code::unreachable, message);
  throw Unavailable(message);
}

void throw_outage(const SqlError& error) {
  const std::vector<std::string> causes = causes_in(error);
  // That is how libpqxx 6.4 reports any broken connection.
  const bool explained = !causes.empty() && !contains(causes.front(), "client encoding");
  throw Unavailable(fmt::format("lost the database: {}",
                                explained ? causes.front() : "the connection was closed"));
}

Failure explain(const SqlError& error) {
  const std::string& state = error.state();
  if (state == "22P05")
    return UnsafeSetup(fmt::format("{}; use plain names, or a database in UTF8", error.what()));
  if (misses_table_or_column(error)) {
    return UnsafeSetup(
        fmt::format("the schema pgsolo is damaged: {}; restore it, or drop it while nothing runs",
                    error.what()));
  }
  return {exit_code::internal,
          fmt::format("the database rejected a statement: {} (SQLSTATE {})", error.what(), state)};
}

void throw_backend_changed() {
  throw UnsafeSetup(fmt::format("{}; {}", pooler_problem(Pooling::transaction),
                                pooler_fix(Pooling::transaction)));
}

}  // namespace pgsolo::pg
