#include "pg/session.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/host.hpp"
#include "pg/errors.hpp"

namespace pgsolo::pg {
namespace {

using namespace std::chrono_literals;

constexpr int oldest_version = 140000;
constexpr int tries_per_transaction = 5;

/// Only ASCII, and short enough, so that the server keeps it as it is.
std::string make_application_name(const std::string& id, const std::string& label) {
  std::string name =
      fmt::format("{}{}] {}", application_prefix, id.substr(0, 8), label).substr(0, 63);
  std::replace_if(
      name.begin(), name.end(), [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return name;
}

}  // namespace

Session::Session(Target target, SessionOptions options, Reporter& reporter)
    : target_(std::move(target)),
      options_(std::move(options)),
      reporter_(reporter),
      id_(to_hex(os::random64())),
      application_name_(make_application_name(id_, options_.label)) {}

RunId Session::new_run_id() const { return {id_ + to_hex(os::random64())}; }

bool Session::connect() {
  if (connected()) return false;
  try {
    open();
    look();
    if (pinned() && server_.proxied) pin_through_proxy();
  } catch (...) {
    disconnect();
    throw;
  }
  return true;
}

void Session::disconnect() {
  connection_.reset();
  statements_ = {};
  configured_ = false;
  listening_.clear();
}

std::string Session::conninfo(const std::string& attributes) const {
  return target_.conninfo(application_name_, attributes,
                          std::clamp<Duration>(options_.terms.renewal_interval(), 2s, 5s));
}

void Session::open() {
  const Limit limit = bounded(60s);
  try {
    try {
      connection_ = std::make_unique<Connection>(
          conninfo(options_.access == Access::read ? "primary" : "read-write"), limit);
    } catch (const SqlError& error) {
      if (options_.access != Access::read || !found_only_standbys(error)) throw;
      connection_ = std::make_unique<Connection>(conninfo("any"), limit);
    }
  } catch (const SqlError& error) {
    throw_connect_failure(error);
  } catch (const NoAnswer&) {
    target_.rotate_hosts();
    throw;
  }
}

/// Reads only: behind a transaction pooler, a setting would leak to other clients.
void Session::look() {
  const Row row = to_rows(execute(R"(
      SET LOCAL statement_timeout = 0; SET LOCAL datestyle = iso;
      SELECT pg_backend_pid() AS pid, current_user AS role, current_database() AS database,
             pg_is_in_recovery() AS standby, current_setting('synchronous_commit') AS commit,
             current_setting('default_transaction_isolation') AS isolation,
             EXISTS (SELECT FROM pg_stat_get_wal_senders()) AS senders, clock_timestamp() AS now)"))
                      .at(0);
  server_ = {.backend = row.integer("pid"),
             .role = row.text("role"),
             .database = row.text("database"),
             .version = connection_->link().server_version(),
             .proxied = row.integer("pid") != connection_->link().announced_pid(),
             .standby = row.flag("standby"),
             .has_wal_senders = row.flag("senders"),
             .remote_apply = row.text("commit") == "remote_apply",
             .read_committed = row.text("isolation") == "read committed",
             .time = row.time("now")};
  if (server_.version < oldest_version) {
    throw UnsafeSetup(fmt::format("the server is PostgreSQL {}; pgsolo needs 14 or newer",
                                  server_.version / 10000));
  }
  if (server_.standby && options_.access != Access::read) throw UnsafeSetup(standby_message());
}

Pooling Session::pooling() {
  if (!server_.proxied) return Pooling::none;
  if (!pooling_) {
    call(options_.patience, [this](Link& /*link*/) {
      pooling_ =
          probe_pooler(*connection_, server_.backend, conninfo("any"), bounded(options_.patience));
      return Table{};
    });
  }
  return pooling_.value_or(Pooling::transaction);
}

void Session::pin_through_proxy() {
  const bool known = pooling_.has_value();
  const Pooling mode = pooling();
  const std::string message = fmt::format("{}; {}", pooler_problem(mode), pooler_fix(mode));
  if (mode != Pooling::session) throw UnsafeSetup(message);
  if (!known) reporter_.warn("pooler", message);
  const Rows set =
      transact({{"SELECT set_config('idle_session_timeout', {limit}, false) WHERE pg_backend_pid() "
                 "= {backend}",
                 {{"limit", idle_limit_ms()}, {"backend", server_.backend}}}});
  if (set.empty()) throw_backend_changed();
}

std::int64_t Session::idle_limit_ms() const {
  return std::chrono::ceil<std::chrono::milliseconds>(options_.terms.bound()).count();
}

/// These override the role's own. On a backend that others may get, they last for one
/// transaction, so that none can leak.
std::string Session::settings() const {
  if (configured_) return "";
  std::vector<std::string> settings{"statement_timeout = 0",
                                    fmt::format("lock_timeout = {}", options_.patience / 2 / 1ms),
                                    "datestyle = iso",
                                    "client_min_messages = warning",
                                    "jit = off",
                                    "enable_seqscan = off"};
  if (!server_.remote_apply) settings.emplace_back("synchronous_commit = on");
  if (server_.version >= 170000) settings.emplace_back("transaction_timeout = 0");
  if (direct()) {
    settings.insert(settings.end(), {fmt::format("idle_session_timeout = {}", idle_limit_ms()),
                                     "plan_cache_mode = force_generic_plan",
                                     "default_transaction_isolation = 'read committed'"});
  }
  std::string sql =
      server_.read_committed ? "" : "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; ";
  for (const std::string& setting : settings)
    sql += fmt::format("{}{}; ", direct() ? "SET " : "SET LOCAL ", setting);
  return sql;
}

Limit Session::bounded(Duration patience) const {
  return {std::min(limit_.deadline, os::now() + patience), limit_.interrupt};
}

Table Session::call(Duration patience, const std::function<Table(Link&)>& body) {
  if (!connected()) throw Unavailable("the connection to the database was lost");
  try {
    return connection_->within(bounded(patience), body);
  } catch (const SqlError& error) {
    if (connection_->link().is_open() && !is_outage(error)) throw;
    disconnect();
    throw_outage(error);
  } catch (const Unavailable&) {
    disconnect();
    target_.rotate_hosts();
    throw;
  }
}

Table Session::execute(const std::string& sql) {
  return call(options_.patience, [&sql](Link& link) {
    link.take_notices();
    Table table = link.execute(sql);
    if (contains(link.take_notices(), "SyncRepWaitForLSN")) {
      throw Unavailable("a commit was cancelled before the synchronous standby had it");
    }
    return table;
  });
}

void Session::send_preparations(const std::string& sql) {
  try {
    execute(sql);
  } catch (const SqlError&) {
    disconnect();
    throw;
  }
}

void Session::rehearse(const std::vector<Query>& statements) {
  if (!direct() || !connected()) return;
  std::string sql;
  for (const Query& statement : statements) {
    if (statement.label.empty() || statements_.prepared(statement)) continue;
    sql += statements_.prepare(statement) + ";\n";
    sql += fmt::format("EXPLAIN (COSTS OFF) {};\n",
                       statements_.render(statement, connection_->link()));
  }
  if (!sql.empty()) send_preparations(sql);
}

Rows Session::transact(const std::vector<Query>& statements) {
  try {
    return commit(statements);
  } catch (const SqlError& error) {
    // A full NOTIFY queue fails the commit, so nothing tells which statement was at fault.
    std::vector<Query> needed = statements;
    if (std::erase_if(needed, std::mem_fn(&Query::hint)) > 0 && connected())
      return transact(needed);
    if (error.state() != state::insufficient_privilege) throw;
    throw UnsafeSetup(
        fmt::format("role {} lacks a privilege ({}); as the database's owner, run: {}",
                    server_.role, error.what(), grant_command(server_)));
  }
}

Rows Session::commit(const std::vector<Query>& statements) {
  if (!connected()) throw Unavailable("the connection to the database was lost");
  std::string sql = settings();
  for (const Query& statement : statements) {
    if (direct() && statements_.recurs(statement))
      send_preparations(statements_.prepare(statement));
    if (!statement.label.empty()) sql += fmt::format("/* {} */ ", statement.label);
    sql += statements_.render(statement, connection_->link()) + ";\n";
  }
  Backoff backoff(10ms, 500ms);
  for (int tries = 1;; ++tries) {
    try {
      Rows rows = to_rows(execute(sql));
      configured_ = direct();
      return rows;
    } catch (const SqlError& error) {
      if (!is_conflict(error)) throw;
      if (tries == tries_per_transaction) {
        disconnect();
        throw_outage(error);
      }
    }
    os::wait_readable({limit_.interrupt}, bounded(backoff.next(os::random64())).deadline);
  }
}

Table Session::evaluate(const std::string& sql, Duration timeout) {
  // The timeouts keep a launcher that freezes here from holding the lock for ever.
  execute(
      fmt::format("BEGIN READ ONLY; SET LOCAL enable_seqscan = DEFAULT; SET LOCAL plan_cache_mode "
                  "= DEFAULT; SET LOCAL datestyle = DEFAULT; SET LOCAL lock_timeout = 0; SET LOCAL "
                  "statement_timeout = {}; SET LOCAL idle_in_transaction_session_timeout = {}",
                  timeout / 1ms, idle_limit_ms()));
  try {
    Table table =
        call(timeout + options_.patience, [&sql](Link& link) { return link.execute_one(sql); });
    execute("ROLLBACK");
    return table;
  } catch (const SqlError&) {
    execute("ROLLBACK");
    throw;
  }
}

void Session::listen(const std::string& channel) {
  if (!pinned() || listening_ == channel) return;
  transact({{"UNLISTEN *", {}}, {"LISTEN " + quote_identifier(channel), {}}});
  listening_ = channel;
}

void Session::wait(Instant until) {
  try {
    // Notifications that came with an answer are in libpq's buffer, where poll doesn't see them.
    while (!connected() || !connection_->link().take_notifications()) {
      if (connected() && !connection_->link().is_open()) return disconnect();
      const int socket = connected() ? connection_->link().socket() : -1;
      if (os::wait_readable({limit_.interrupt, socket}, until) != socket || socket < 0 ||
          os::now() >= until)
        return;
    }
  } catch (const SqlError&) {
    disconnect();
  }
}

std::string grant_command(const Server& server) {
  const bool plain =
      server.role.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
  return "pgsolo init --grant " +
         (plain ? server.role : fmt::format("'{}'", replace_all(server.role, "'", "'\\''")));
}

}  // namespace pgsolo::pg
