#include "faults/scene.hpp"

#include "core/duration.hpp"

namespace pgsolo::test {

Words Scene::terms() const {
  return {"--lease", format_duration(lease), "--grace", format_duration(grace)};
}

Process& Scene::start_holder(const Words& words, const Words& options, const std::string& url) {
  return hold("holder",
              Words{"run", "t", "-d", url.empty() ? network.url() : url} + terms() + options,
              words);
}

Process& Scene::start_waiter(const Words& options) {
  return line_up("waiter", Words{"run", "t", "--wait"} + options);
}

pid_t Scene::guard_of(const Process& launcher) { return children_of(launcher.pid()).at(0); }

void Scene::expect_waiter_within(Duration limit) {
  stage.await_start("waiter");
  EXPECT_LE(os::now() - struck_at_, limit) << format_duration(os::now() - struck_at_);
}

void Scene::expect_holder_renews_on(const Postgres& server) {
  // Past the time at which the lease from before the fault would have ended.
  const std::string query = fmt::format(
      "SELECT bool_and(renewed_at > '{}'::timestamptz + '{}') FROM pgsolo.lease WHERE state = "
      "'running'",
      server.sql("SELECT now()"), format_duration(lease));
  Client client(server.url("admin"));
  await("renewals", [&] { return client(query) == "t" || !stage.names("term").empty(); });
  EXPECT_EQ(stage.names("term"), Words{});
}

void Scene::expect_holder_carries_on(const Postgres& server) {
  expect_holder_renews_on(server);
  EXPECT_EQ(stage.names("start"), Words{"holder"});
  EXPECT_EQ(server.sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"), "1");
}

void Scene::play_lock_lost_in_a_partition() {
  Process& holder = start_holder();
  const std::string backend = db.sql("SELECT pid FROM pg_locks WHERE locktype = 'advisory'");
  start_waiter();
  strike();
  network.cut();
  terminate_backends("pid = " + backend);
  expect_waiter_within(bound() + slack);
  EXPECT_TRUE(exits(holder.wait(), 76, "the lease was lost"));
}

void Scene::play_frozen_launcher() {
  Process& holder = start_holder();
  start_waiter();
  strike();
  holder.signal(SIGSTOP);
  expect_waiter_within(bound() + slack);
  EXPECT_TRUE(exits(holder.end_with(SIGCONT), 76));
}

Postgres& Scene::add_lagging_standby() {
  Network& replication = replication_paths_.emplace_back(db.port());
  Postgres& standby = standbys_.emplace_back(db, replication.port());
  db.await_replay_on(standby);
  replication.cut();
  db.sql("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_replication");
  return standby;
}

void Scene::play_async_failover(bool task_has_run_before) {
  lease = 4s;
  const Words brief{"--lease", "1", "--grace", "0"};
  pgsolo(Words{"run", task_has_run_before ? "t" : "another", "-c", "true"} + terms());
  pgsolo(Words{"run", "early-bird", "-c", "true"} + brief);
  const Postgres& standby = add_lagging_standby();

  Process& holder = start_holder();
  strike();
  db.crash();
  standby.promote();
  EXPECT_EQ(standby.sql("SELECT count(*) FROM pgsolo.lease"), "0");
  // Its shorter wait must not count for the other task.
  EXPECT_TRUE(
      silent(pgsolo(Words{"run", "early-bird", "-d", standby.url(), "-c", "true"} + brief)));
  start(Words{"run", "t", "--wait", "-d", standby.url()} + brief + stage.probe("waiter"));
  EXPECT_GT(stage.await_start("waiter").token, stage.await_start("holder").token);
  EXPECT_TRUE(exits(holder.wait(), 76));
}

}  // namespace pgsolo::test
