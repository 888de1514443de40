// Real servers, each on a free port of its own, that end with the test.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "os/fd.hpp"
#include "pg/link.hpp"
#include "support/process.hpp"

namespace pgsolo::test {

/// A loopback port that stays bound, so that nobody else is given it while its server is down.
class Port {
 public:
  /// On 127.0.0.`host`. 0 is for any free number.
  explicit Port(unsigned host = 1, int number = 0);
  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] int socket() const { return socket_.get(); }

 private:
  os::Fd socket_;
  int number_ = 0;
};

/// For the database `app` at any of these ports.
std::string url_for(const std::vector<int>& ports, const std::string& user = "app");

std::string postgres_tool(const std::string& name);

/// A session of a test's own.
class Client {
 public:
  explicit Client(const std::string& url) : link_(std::make_unique<pg::Link>(url)) {}

  /// The last statement's rows, as `psql -At` would print them, without the final newline.
  std::string operator()(const std::string& sql);

 private:
  std::unique_ptr<pg::Link> link_;
};

/// The superuser is `admin`. The role `app` is not one, and owns the database `app`.
class Postgres {
 public:
  /// `settings` are lines for postgresql.conf. Without a port, it has one of its own.
  explicit Postgres(const std::string& settings = "", const Port* port = nullptr);

  /// A standby named `standby` that streams from `source_port`, made with pg_basebackup.
  Postgres(const Postgres& primary, int source_port, const Port* port = nullptr);
  Postgres(const Postgres&) = delete;
  Postgres& operator=(const Postgres&) = delete;
  ~Postgres();

  void start();

  /// With no checkpoint and no goodbye.
  void crash();
  void promote() const;
  void configure(const std::string& name, const std::string& value) const;

  /// Makes every commit that notifies fail, for as long as the result lives. It restarts the
  /// server.
  [[nodiscard]] Client fill_notify_queue();

  /// From now on `app` gets in only over TLS, with the password hunter2. Returns the file of the
  /// certificate, which is for this name and signed by itself.
  [[nodiscard]] std::string require_tls(const std::string& name) const;

  /// Waits until commits wait for the standby.
  void make_synchronous() const;
  void await_replay_on(const Postgres& standby) const;

  [[nodiscard]] int port() const { return port_; }
  [[nodiscard]] std::string url(const std::string& user = "app") const {
    return url_for({port()}, user);
  }
  [[nodiscard]] std::string data() const { return files_ / "data"; }
  [[nodiscard]] const Path& socket_folder() const { return files_.path(); }

  /// As the superuser, on a new connection.
  std::string sql(const std::string& statement) const;  // NOLINT(modernize-use-nodiscard)
  void await_sql(const std::string& query, const std::string& expected) const;
  [[nodiscard]] std::string log() const { return server_ ? server_->err() : ""; }
  void await_log(const std::string& text) const;

 private:
  Scratch files_;
  Port own_port_;
  int port_;
  std::optional<Process> server_;
};

class PgBouncer {
 public:
  PgBouncer(const Postgres& server, const std::string& mode, int pool_size);
  [[nodiscard]] int port() const { return port_.number(); }
  [[nodiscard]] std::string url() const { return url_for({port()}); }

  /// Sends later transactions to another server. Clients stay connected.
  void point_at(const Postgres& server);

 private:
  Scratch files_;
  Port port_;
  int target_port_;
  std::optional<Process> server_;
};

/// pgpool, balancing reads between the two.
class Pgpool {
 public:
  Pgpool(const Postgres& primary, const Postgres& standby);
  Pgpool(const Pgpool&) = delete;
  Pgpool& operator=(const Pgpool&) = delete;
  ~Pgpool();
  [[nodiscard]] std::string url() const { return url_for({port_.number()}); }

 private:
  Scratch files_;
  Port port_;
  Port control_port_;
  std::optional<Process> server_;
};

}  // namespace pgsolo::test
