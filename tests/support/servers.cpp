#include "support/servers.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/file.h>
#include <sys/socket.h>

#include <csignal>

#include "core/names.hpp"
#include "os/host.hpp"

namespace pgsolo::test {
namespace {

void as_server(const Words& arguments, const std::string& input = "") {
  must_run({.arguments = arguments, .input = input, .unprivileged = true});
}

/// A cluster to copy, made by the first test that needs it.
Path template_cluster() {
  const Path folder = test_root() / fmt::format("template-{}", to_hex(hash64(postgres_tool(""))));
  std::filesystem::create_directories(folder);
  std::filesystem::permissions(folder, std::filesystem::perms::all);
  const os::Fd lock(::open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  ::flock(lock.get(), LOCK_EX);
  if (!std::filesystem::exists(folder / "data")) {
    const std::string fresh = folder / "fresh";
    std::filesystem::remove_all(fresh);
    as_server({postgres_tool("initdb"), "-D", fresh, "-U", "admin", "-A", "trust", "-E", "UTF8",
               "--no-locale", "--no-sync", "--wal-segsize=1"});
    as_server({postgres_tool("postgres"), "--single", "-D", fresh, "postgres"},
              "CREATE ROLE app LOGIN\nCREATE DATABASE app OWNER app\n");
    std::filesystem::rename(fresh, folder / "data");
  }
  ::flock(lock.get(), LOCK_UN);
  return folder / "data";
}

void await_answer(Process& server, const std::string& url) {
  await("a server to answer", [&] {
    if (!server.running())
      throw std::runtime_error(
          fmt::format("a server ended with {}:\n{}", server.wait().code, server.err()));
    try {
      return Client(url)("SELECT 1") == "1";
    } catch (const pg::SqlError&) {
      return false;
    }
  });
}

}  // namespace

Port::Port(unsigned host, int number)
    : socket_(os::check(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")) {
  sockaddr_in address{.sin_family = AF_INET,
                      .sin_port = htons(static_cast<std::uint16_t>(number)),
                      .sin_addr = {htonl(INADDR_LOOPBACK - 1 + host)}};
  socklen_t size = sizeof address;
  os::check(::bind(socket(), reinterpret_cast<sockaddr*>(&address), size), "bind");
  ::getsockname(socket(), reinterpret_cast<sockaddr*>(&address), &size);
  number_ = ntohs(address.sin_port);
  const int on = 1;
  ::setsockopt(socket(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

std::string url_for(const std::vector<int>& ports, const std::string& user) {
  Words hosts;
  for (const int port : ports) hosts.push_back(fmt::format("127.0.0.1:{}", port));
  return fmt::format("postgresql://{}@{}/app", user, join(hosts, ","));
}

std::string postgres_tool(const std::string& name) {
  const std::optional<std::string> folder = os::environment("PG_BIN");
  if (!folder) throw std::runtime_error("set PG_BIN to PostgreSQL's bin folder, or use tests/run");
  return fmt::format("{}/{}", *folder, name);
}

std::string Client::operator()(const std::string& sql) {
  Words lines;
  for (const auto& row : link_->execute(sql).rows) {
    Words fields;
    for (const auto& field : row) fields.push_back(field.value_or(""));
    lines.push_back(join(fields, "|"));
  }
  return join(lines, "\n");
}

Postgres::Postgres(const std::string& settings, const Port* port)
    : port_((port != nullptr ? *port : own_port_).number()) {
  as_server({"cp", "-a", template_cluster(), data()});
  // No test crashes the host, so nothing needs to reach the disk.
  write_text(data() + "/postgresql.conf",
             "fsync = off\nshared_buffers = 16MB\nmax_connections = 150\nwal_keep_size = 64MB\n"
             "wal_retrieve_retry_interval = 100ms\ntimezone = 'Asia/Kolkata'\n" +
                 settings);
  start();
}

Postgres::Postgres(const Postgres& primary, int source_port, const Port* port)
    : port_((port != nullptr ? *port : own_port_).number()) {
  as_server({postgres_tool("pg_basebackup"), "-D", data(), "-d", primary.url("admin"),
             "--checkpoint=fast", "--no-sync"});
  write_text(data() + "/standby.signal", "");
  write_text(
      data() + "/postgresql.auto.conf",
      fmt::format(
          "primary_conninfo = 'host=127.0.0.1 port={} user=admin application_name=standby'\n",
          source_port));
  start();
  primary.await_sql(
      "SELECT count(*) FROM pg_stat_replication WHERE application_name = 'standby' AND state = "
      "'streaming'",
      "1");
}

Postgres::~Postgres() {
  try {
    crash();
  } catch (const std::exception&) {
    server_.reset();
  }
}

void Postgres::start() {
  server_.emplace(Launch{.arguments = {postgres_tool("postgres"), "-D", data(), "-h", "127.0.0.1",
                                       "-p", std::to_string(port()), "-k", files_.path()},
                         .unprivileged = true,
                         .parting_signal = SIGQUIT});
  await_answer(*server_, url("admin"));
}

void Postgres::crash() {
  if (server_) server_->end_with(SIGQUIT);
  server_.reset();
}

void Postgres::promote() const {
  sql("SELECT pg_promote(false)");
  await_sql("SELECT pg_is_in_recovery()", "f");
}

void Postgres::configure(const std::string& name, const std::string& value) const {
  sql(fmt::format("ALTER SYSTEM SET {} = '{}'", name, value));
  sql("SELECT pg_reload_conf()");
  await_sql("SHOW " + name, value);
}

Client Postgres::fill_notify_queue() {
  if (sql("SELECT current_setting('server_version_num')::int < 170000") == "t") {
    // The queue has a fixed size of 8 GB here, so a trigger raises its error at the commit.
    sql(R"(CREATE TABLE notified ();
        GRANT INSERT ON notified TO PUBLIC;
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS
          $$BEGIN RAISE 'too many notifications in the NOTIFY queue' USING ERRCODE = '54000'; END$$;
        CREATE CONSTRAINT TRIGGER is_full AFTER INSERT ON notified INITIALLY DEFERRED
          FOR EACH ROW EXECUTE FUNCTION refuse();
        ALTER FUNCTION pg_notify RENAME TO real_notify;
        CREATE FUNCTION pg_catalog.pg_notify(text, text) RETURNS void LANGUAGE sql
          AS 'INSERT INTO public.notified DEFAULT VALUES';
        ALTER FUNCTION pg_notification_queue_usage RENAME TO real_usage;
        CREATE FUNCTION pg_catalog.pg_notification_queue_usage() RETURNS float8 RETURN 1)");
    return Client(url());
  }
  sql("ALTER SYSTEM SET max_notify_queue_pages = 64");
  crash();
  start();
  Client stuck(url());
  stuck("LISTEN flood");
  stuck("BEGIN");
  try {
    for (Client flood(url());;) flood("SELECT pg_notify('flood', repeat('x', 7000))");
  } catch (const pg::SqlError& error) {
    if (error.state() != "54000") throw;
  }
  return stuck;
}

std::string Postgres::require_tls(const std::string& name) const {
  std::string certificate = data() + "/server.crt";
  must_run({.arguments = {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                          "ec_paramgen_curve:prime256v1", "-nodes", "-subj", "/CN=" + name,
                          "-keyout", data() + "/server.key", "-out", certificate},
            .unprivileged = true});
  sql("ALTER ROLE app PASSWORD 'hunter2'");
  write_text(data() + "/pg_hba.conf",
             "host all admin all trust\nhostssl all app all scram-sha-256\n");
  configure("ssl", "on");
  return certificate;
}

void Postgres::make_synchronous() const {
  configure("synchronous_standby_names", "standby");
  await_sql("SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'sync'", "1");
  // Backends begin to wait only when the checkpointer has read the setting.
  sql("CHECKPOINT");
}

void Postgres::await_replay_on(const Postgres& standby) const {
  standby.await_sql(fmt::format("SELECT pg_last_wal_replay_lsn() >= '{}'",
                                sql("SELECT pg_current_wal_flush_lsn()")),
                    "t");
}

std::string Postgres::sql(const std::string& statement) const {
  return Client(url("admin"))(statement);
}

void Postgres::await_sql(const std::string& query, const std::string& expected) const {
  Client client(url("admin"));
  await(fmt::format("{} to give {}", query, expected), [&] {
    try {
      return client(query) == expected;
    } catch (const pg::SqlError& error) {
      if (error.state() != "42P01") throw;  // The first run has yet to create the schema.
      return false;
    }
  });
}

void Postgres::await_log(const std::string& text) const {
  if (server_) server_->await_output(text);
}

PgBouncer::PgBouncer(const Postgres& server, const std::string& mode, int pool_size)
    : target_port_(server.port()) {
  write_text(files_ / "users", "\"app\" \"\"\n");
  write_text(
      files_ / "pgbouncer.ini",
      fmt::format("[databases]\napp = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = "
                  "127.0.0.1\nlisten_port = {}\nunix_socket_dir =\nauth_type = trust\nauth_file = "
                  "{}\npool_mode = {}\ndefault_pool_size = {}\nmax_client_conn = "
                  "2000\nlisten_backlog = 1024\nlog_connections = 0\nlog_disconnections = 0\n",
                  server.port(), port_.number(), files_ / "users", mode, pool_size));
  server_.emplace(Launch{.arguments = {"pgbouncer", files_ / "pgbouncer.ini"},
                         .variables = {"PATH=/usr/sbin:/usr/bin:/usr/local/bin"},
                         .unprivileged = true});
  await_answer(*server_, url());
}

void PgBouncer::point_at(const Postgres& server) {
  const auto setting = [](int port) { return fmt::format(" port={}\n", port); };
  const std::string config = files_ / "pgbouncer.ini";
  write_text(config,
             replace_all(read_text(config), setting(std::exchange(target_port_, server.port())),
                         setting(server.port())));
  if (server_) server_->signal(SIGHUP);
}

Pgpool::Pgpool(const Postgres& primary, const Postgres& standby) {
  write_text(files_ / "pcp.conf", "");
  write_text(files_ / "pgpool.conf",
             fmt::format(R"(
backend_clustering_mode = 'streaming_replication'
listen_addresses = '127.0.0.1'
port = {1}
pcp_listen_addresses = '127.0.0.1'
pcp_port = {2}
socket_dir = '{0}'
pcp_socket_dir = '{0}'
pid_file_name = '{0}/pid'
logdir = '{0}'
pool_passwd = ''
num_init_children = 8
sr_check_user = 'admin'
load_balance_mode = on
backend_hostname0 = '127.0.0.1'
backend_port0 = {3}
backend_weight0 = 1
backend_hostname1 = '127.0.0.1'
backend_port1 = {4}
backend_weight1 = 1
)",
                         files_.path().string(), port_.number(), control_port_.number(),
                         primary.port(), standby.port()));
  server_.emplace(
      Launch{.arguments = {"pgpool", "-n", "-f", files_ / "pgpool.conf", "-F", files_ / "pcp.conf"},
             .variables = {"PATH=/usr/sbin:/usr/bin:/usr/local/bin"},
             .unprivileged = true,
             .parting_signal = SIGQUIT});
  await_answer(*server_, url());
}

Pgpool::~Pgpool() {
  try {
    // Killed, it would leave its shared memory behind.
    if (server_) server_->end_with(SIGQUIT);
  } catch (const std::exception&) {
    server_.reset();
  }
}

}  // namespace pgsolo::test
