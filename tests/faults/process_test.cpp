// Launchers and guards that are killed or frozen.
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "faults/scene.hpp"

namespace pgsolo::test {
namespace {

using ProcessFault = Scene;

TEST_F(ProcessFault, AKilledLaunchersGuardEndsTheTreeAndHandsOverWithinTheGrace) {
  lease = 60s;
  Process& holder = start_holder({"stubborn", "daemon"}, {"--once", "k"});
  start_waiter();
  strike();
  ::kill(-holder.pid(), SIGKILL);
  expect_waiter_within(grace + slack);
  EXPECT_TRUE(stage.saw("term", "holder"));
  EXPECT_EQ(outcomes(), "lost");
  EXPECT_EQ(db.sql("SELECT attempts, done FROM pgsolo.once"), "1|f");
}

TEST_F(ProcessFault, WithLauncherAndGuardKilledTheKernelEndsTheGroup) {
  Process& holder = start_holder({"stubborn"});
  start_waiter();
  const pid_t guard = guard_of(holder);
  holder.signal(SIGSTOP);
  await_state(holder.pid(), 'T');
  strike();
  ::kill(guard, SIGKILL);
  holder.signal(SIGKILL);
  await(
      "the group to die", [&] { return !stage.locked("t"); }, teardown);
  expect_waiter_within(bound() + slack);
}

TEST_F(ProcessFault, WithTheGuardKilledTheLauncherEndsTheDaemons) {
  Process& holder = start_holder();
  start_waiter();
  strike();
  ::kill(guard_of(holder), SIGKILL);
  expect_waiter_within(slack);
  EXPECT_TRUE(exits(holder.wait(), 76, "guard"));
}

TEST_F(ProcessFault, AWaiterWhoseGuardHasDiedStartsNothing) {
  start_holder();
  Process& waiter = start_waiter({"--once", "k"});
  const pid_t guard = guard_of(waiter);
  ::kill(guard, SIGKILL);
  await("the guard to die", [guard] { return !alive(guard); });
  stage.release_all();
  EXPECT_TRUE(exits(waiter.wait(), 76, "guard"));
  EXPECT_EQ(stage.names("start"), Words{"holder"});
  EXPECT_EQ(db.sql("SELECT attempts FROM pgsolo.once"), "0");
}

TEST_F(ProcessFault, AFrozenLauncherIsSucceededAndExits76WhenThawed) {
  play_frozen_launcher();
  EXPECT_EQ(outcomes(), "lost");
}

TEST_F(ProcessFault, WithLauncherAndGuardFrozenTheTreeIsDeadByTheBound) {
  Process& holder = start_holder();
  start_waiter();
  strike();
  ::kill(guard_of(holder), SIGSTOP);
  holder.signal(SIGSTOP);
  await(
      "the tree to die", [&] { return !stage.locked("t"); }, bound() + teardown);
  expect_waiter_within(bound() + slack);
  EXPECT_TRUE(exits(holder.end_with(SIGCONT), 76));
}

TEST_F(ProcessFault, AGuardThatCannotBeWokenIsKilledAndTheGroupWithIt) {
  Process& holder = start_holder({"stubborn"});
  start_waiter();
  const pid_t guard = guard_of(holder);
  strike();
  // CONT doesn't resume a process that a debugger holds.
  ASSERT_EQ(::ptrace(PTRACE_ATTACH, guard, nullptr, nullptr), 0);
  holder.signal(SIGSTOP);
  expect_waiter_within(bound() + slack);
  EXPECT_FALSE(alive(guard));
}

TEST_F(ProcessFault, ALauncherFrozenBetweenClaimAndStartStartsNothing) {
  pgsolo({"init"});
  network.ambush("/* claim */", Network::Mishap::cut_after);
  Process& late = start(Words{"run", "t", "-d", network.url()} + terms() + stage.probe("late"));
  db.await_sql("SELECT count(*) FROM pgsolo.lease", "1");
  late.signal(SIGSTOP);
  await_state(late.pid(), 'T');
  network.heal();
  hold("waiter", {"run", "t", "--wait"});
  const int code = late.end_with(SIGCONT).code;
  EXPECT_TRUE(code == 76 || code == 75) << late.err();
  EXPECT_EQ(stage.names("start"), Words{"waiter"});
}

TEST_F(ProcessFault, ACommandThatSucceededUnderAFrozenLauncherIsRecordedLate) {
  Process& holder = start_holder({}, {"--once", "k"});
  start_waiter();
  holder.signal(SIGSTOP);
  stage.release("holder");
  stage.await_start("waiter");
  EXPECT_EQ(outcomes(), "lost");
  EXPECT_TRUE(exits(holder.end_with(SIGCONT), 0));
  EXPECT_EQ(outcomes(), "succeeded");
  EXPECT_TRUE(silent(pgsolo({"run", "t", "--once", "k", "--", "false"})));
}

TEST_F(ProcessFault, ALateSuccessBetweenASuccessorsCheckAndItsClaimIsNotRepeated) {
  Process& holder = start_holder({}, {"--once", "k"});
  Client gate(db.url());
  gate("SELECT pg_advisory_lock(1)");
  Process& waiter =
      start_waiter({"--once", "k", "--unless-sql", "SELECT pg_advisory_xact_lock(1) IS NULL"});
  holder.signal(SIGSTOP);
  stage.release_all();
  db.await_sql("SELECT count(*) FROM pg_locks WHERE NOT granted AND locktype = 'advisory'", "1");
  EXPECT_TRUE(exits(holder.end_with(SIGCONT), 0));
  gate("SELECT pg_advisory_unlock(1)");
  EXPECT_TRUE(silent(waiter.wait()));
  EXPECT_EQ(stage.names("start"), Words{"holder"});
}

TEST_F(ProcessFault, AFullStderrDoesNotKeepTheCommandAlive) {
  const std::string run = join(Words{"pgsolo", "run", "t", "-v", "-d", network.url()} + terms() +
                                   stage.probe("holder", {"stubborn"}),
                               " ");
  spawn(
      {.arguments = {"bash", "-c", fmt::format("{{ cat /dev/zero & {} 2>&1; }} | sleep 100", run)},
       .variables = launch({}).variables});
  stage.await_start("holder");
  start_waiter();
  strike();
  network.cut();
  expect_waiter_within(bound() + slack);
}

TEST_F(ProcessFault, SteppedWallClocksChangeNothing) {
  const auto with_clock = [this](const std::string& file) {
    write_text(stage / file, "+0");
    return Words{"LD_PRELOAD=" FAKETIME_LIBRARY, "FAKETIME_TIMESTAMP_FILE=" + stage / file,
                 "FAKETIME_NO_CACHE=1"};
  };
  start(Words{"run", "t", "-d", network.url()} + terms() + stage.probe("holder", {"stubborn"}),
        with_clock("one"));
  stage.await_start("holder");
  start(Words{"run", "t", "--wait"} + stage.probe("waiter"), with_clock("two"));
  db.await_sql("SELECT count(*) FROM pgsolo.lease", "2");
  for (const char* clock : {"one", "two"}) write_text(stage / clock, "+2d");
  expect_holder_carries_on(db);

  strike();
  network.cut();
  write_text(stage / "one", "-2d");
  write_text(stage / "two", "+9d");
  expect_waiter_within(bound() + slack);
}

TEST_F(ProcessFault, ADatabaseClockThatCallsALiveRunOldDoesNotEndIt) {
  lease = 5s;
  start_holder();
  db.sql("UPDATE pgsolo.lease SET renewed_at = now() - interval '1 day'");
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--", "true"}), 75));
  EXPECT_EQ(stage.names("term"), Words{});
}

TEST_F(ProcessFault, ANestedRunLosesItsGraceWhenTheOuterLauncherAndThenItsGuardDie) {
  int round = 0;
  for (const Words& between : {Words{}, Words{program, "run", "middle", "--grace", "1h", "--"}}) {
    const std::string inner = fmt::format("inner{}", ++round);
    Process& outer = hold(inner,
                          Words{"run", "t"} + terms() + Words{"--"} + between +
                              Words{program, "run", "t", "--grace", "1h"},
                          {"stubborn"});
    Process& waiter = line_up("waiter", Words{"run", "t", "--wait"} + terms(), {"for=0"});
    const pid_t guard = guard_of(outer);
    outer.end_with(SIGKILL);
    await("the inner command's TERM", [&] { return stage.saw("term", inner); });
    ::kill(guard, SIGKILL);
    EXPECT_TRUE(exits(waiter.wait(), 0));
  }
}

TEST_F(ProcessFault, AGuardThatIsStoppedBeforeItsCommandStartsHoldsUpNoLauncher) {
  start_holder();
  Process& held = line_up("held", {"run", "t", "--wait"});
  ASSERT_EQ(::ptrace(PTRACE_ATTACH, guard_of(held), nullptr, nullptr), 0);
  EXPECT_EQ(held.end_with(SIGTERM).code, 143);

  const pid_t guard = guard_of(start_waiter());
  ::kill(guard, SIGSTOP);
  await_state(guard, 'T');
  stage.release("holder");
  stage.await_start("waiter");
}

}  // namespace
}  // namespace pgsolo::test
