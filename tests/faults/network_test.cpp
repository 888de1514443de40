// Partitions, lost connections and lost answers.
#include "faults/scene.hpp"

namespace pgsolo::test {
namespace {

using NetworkFault = Scene;
using Mishap = Network::Mishap;

TEST_F(NetworkFault, ABlackHoleEndsTheTreeByTheBound) {
  Process& holder = start_holder();
  start_waiter();
  strike();
  network.cut();
  await(
      "the tree to die", [&] { return !stage.locked("t"); }, bound() + teardown);
  expect_waiter_within(bound() + slack);
  EXPECT_TRUE(exits(holder.wait(), 76, "no word from the database for 2s"));
}

TEST_F(NetworkFault, ALockThatVanishesInAPartitionIsNoLicenceToStart) {
  play_lock_lost_in_a_partition();
}

TEST_F(NetworkFault, AfterAHostIsGoneLaterRunsGetTheTaskWithoutWait) {
  Process& holder = start_holder();
  network.cut();
  holder.end_with(SIGKILL);
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--", "true"}), 75));
  db.await_sql("SELECT renewed_at < now() - interval '3s' FROM pgsolo.lease", "t");
  EXPECT_TRUE(silent(pgsolo(Words{"run", "t"} + stage.probe("later", {"for=0"}))));
  EXPECT_EQ(outcomes(), "lost succeeded");
}

TEST_F(NetworkFault, ABackendTerminatedAgainAndAgainHarmsNobody) {
  lease = 3s;
  start_holder();
  start_waiter();
  for (int round = 0; round < 20; ++round) {
    terminate_backends();
    let_pass(200ms);
  }
  expect_holder_carries_on(db);
}

TEST_F(NetworkFault, AServerRestartWithinTheLeaseHarmsNobody) {
  lease = 6s;
  start_holder();
  start_waiter();
  db.crash();
  let_pass(1s);
  db.start();
  expect_holder_carries_on(db);
}

TEST_F(NetworkFault, AServerThatStaysDownStopsTheCommand) {
  Process& holder = start_holder();
  start_waiter();
  db.crash();
  EXPECT_TRUE(exits(holder.wait(), 76));
  db.start();
  strike();
  expect_waiter_within(bound() + slack);
}

TEST_F(NetworkFault, AConnectionThatANatForgotIsReplaced) {
  lease = 4s;
  start_holder();
  const std::string stale = db.sql("SELECT pid FROM pg_locks WHERE locktype = 'advisory'");
  start_waiter();
  network.forget_connections();
  expect_holder_carries_on(db);
  EXPECT_NE(db.sql("SELECT pid FROM pg_locks WHERE locktype = 'advisory'"), stale);
}

TEST_F(NetworkFault, APartitionShorterThanTheLeaseHarmsNobody) {
  lease = 5s;
  start_holder();
  start_waiter();
  network.cut();
  let_pass(3s);
  network.heal();
  expect_holder_carries_on(db);
}

TEST_F(NetworkFault, AStrangerWhoTakesTheLockMeanwhileStopsTheCommand) {
  lease = 20s;
  Process& holder = start_holder();
  network.cut();
  terminate_backends();
  Client stranger(db.url() + "?application_name=stranger");
  stranger("SELECT pg_advisory_lock(pgsolo.lock_key('t'))");
  network.heal();
  EXPECT_TRUE(exits(holder.wait(), 76, "application stranger"));
}

TEST_F(NetworkFault, ASuccessDuringAnOutageIsRecordedWhenItEnds) {
  Process& holder = start_holder({}, {"--once", "k", "-v"});
  Process& waiter = start_waiter({"--once", "k"});
  db.crash();
  stage.release("holder");
  holder.await_output("trying to record");
  let_pass(bound());
  db.start();
  EXPECT_TRUE(exits(holder.wait(), 0));
  EXPECT_TRUE(silent(waiter.wait()));
  EXPECT_EQ(stage.names("start"), Words{"holder"});
  EXPECT_EQ(outcomes(), "succeeded");
}

TEST_F(NetworkFault, AResultThatCanNeverBeRecordedGivesAWarningAndTheCommandsCode) {
  Process& holder = start_holder({}, {"--once", "k"});
  db.crash();
  stage.release("holder");
  EXPECT_TRUE(exits(holder.wait(), 0, "warning [unrecorded]"));
  EXPECT_TRUE(has(holder.err(), "may run again"));
}

TEST_F(NetworkFault, ACommitWithNoAnswerCausesNeitherADoubleRunNorAStuckTask) {
  lease = 60s;
  pgsolo({"init"});
  int key = 0;
  for (const char* statement : {"/* read */", "/* claim */", "/* finish */"}) {
    for (const Mishap mishap : {Mishap::lose_answer, Mishap::lose_message}) {
      network.ambush(statement, mishap);
      const Words run{"run",        "t",
                      "-d",         network.url(),
                      "--once",     std::to_string(++key),
                      "--attempts", "1",
                      "-c",         "echo attempt $PGSOLO_ATTEMPT"};
      const Exit first = pgsolo(run);
      EXPECT_FALSE(network.ambush_pending());
      EXPECT_EQ(first.out + first.err, "attempt 1\n") << statement;
      EXPECT_TRUE(silent(pgsolo(run)));
      EXPECT_EQ(db.sql("SELECT succeeded, (SELECT count(*) FROM pgsolo.lease) FROM pgsolo.task"),
                fmt::format("{}|0", key));
    }
  }
}

TEST_F(NetworkFault, OnLostContinueLetsTheCommandRunOnWithAWarning) {
  overlap_allowed = true;
  Process& holder = start_holder({"exit=3"}, {"--on-lost", "continue"});
  start_waiter();
  network.cut();
  holder.await_output("warning [on-lost]");
  stage.await_start("waiter");
  network.heal();
  stage.release("holder");
  EXPECT_TRUE(exits(holder.wait(), 3));
  EXPECT_EQ(stage.names("term"), Words{});
  EXPECT_EQ(outcomes(), "failed");
}

TEST_F(NetworkFault, ASlotIsNotGivenAwayUnderACutOffRun) {
  start_holder({"stubborn", "slots=2"}, {"--slots", "2"});
  hold("other", {"run", "t", "--slots", "2"}, {"slots=2"});
  line_up("waiter", {"run", "t", "--slots", "2", "--wait"}, {"slots=2"});
  strike();
  network.cut();
  terminate_backends();
  expect_waiter_within(bound() + slack);
  EXPECT_EQ(stage.names("term"), Words{"holder"});
}

}  // namespace
}  // namespace pgsolo::test
