// Descendants that are hard to find, or can't be killed.
#include <unistd.h>

#include "faults/scene.hpp"

namespace pgsolo::test {
namespace {

class Descendants : public Scene {
 protected:
  void SetUp() override {
    if (::geteuid() != 0) GTEST_SKIP() << "mounting /proc and changing users take root";
    // Other users may have no way to the build's folder.
    std::filesystem::copy(tested_program(), stage / "pgsolo");
    std::filesystem::copy(PROBE_PROGRAM, stage / "probe");
    for (const char* file : {"events", "lock.t"}) {
      write_text(stage / file, "");
      std::filesystem::permissions(stage / file, std::filesystem::perms::all);
    }
  }

  /// A holder under `wrapper`, after `set_up` in a mount namespace of its own.
  Process& start_confined(const std::string& set_up, const Words& wrapper, const Words& command) {
    return spawn(
        {.arguments = Words{"unshare", "--mount", "sh", "-c", set_up + " && exec \"$@\"", "sh"} +
                      wrapper + Words{stage / "pgsolo", "run", "t", "-d", network.url()} + terms() +
                      Words{"--"} + command});
  }

  [[nodiscard]] Words probe(const Words& words) const {
    return Words{stage / "probe", stage / "", "holder"} + words;
  }

  /// A holder that may not signal its command, which has become another user.
  Process& start_unkillable() {
    Process& holder = start_confined("true", may_change_user, as_nobody + probe({}));
    stage.await_start("holder");
    return holder;
  }

  const Words may_change_user{"setpriv", "--reuid=daemon", "--inh-caps=+setuid,+setgid",
                              "--ambient-caps=+setuid,+setgid"};
  const Words as_nobody{"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"};
};

TEST_F(Descendants, ThatHidepidHidesAreDeadByTheBound) {
  Process& holder = start_confined("mount -t proc -o hidepid=2 proc /proc", as_nobody,
                                   probe({"daemon", "hidden"}));
  stage.await_start("holder");
  start_waiter();
  strike();
  network.cut();
  expect_waiter_within(bound() + slack);
  EXPECT_TRUE(exits(holder.wait(), 76, "the lease was lost"));
}

TEST_F(Descendants, ThatKeepForkingAreDeadByTheBound) {
  start_holder({"daemon", "hopping"});
  start_waiter();
  strike();
  network.cut();
  expect_waiter_within(bound() + slack);
}

TEST_F(Descendants, ThatHideAndKeepForkingAreKilledWhenTheGuardHasDied) {
  Process& holder = start_confined("mount -t proc -o hidepid=2 proc /proc", as_nobody,
                                   probe({"daemon", "hidden", "hopping"}));
  stage.await_start("holder");
  start_waiter();
  ::kill(guard_of(holder), SIGKILL);
  EXPECT_TRUE(exits(holder.wait(), 76, "guard"));
  stage.await_start("waiter");
}

TEST_F(Descendants, ThatCannotBeListedAreNeverStarted) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizers need /proc";
#endif
  EXPECT_TRUE(exits(start_confined("mount -t tmpfs none /proc", {}, probe({"for=0"})).wait(), 78,
                    "mount /proc"));
  // This /proc is another namespace's, whose ids mean other processes.
  EXPECT_TRUE(exits(start_confined("true", {"unshare", "--pid", "--fork"}, probe({"for=0"})).wait(),
                    78, "mount /proc"));
  EXPECT_TRUE(
      exits(shell("echo '@yearly true' | unshare --pid --fork pgsolo cron -"), 78, "mount /proc"));
  EXPECT_EQ(stage.names("start"), Words{});
}

TEST_F(Descendants, ThatOutlastKillAreNamedAndHoldTheTask) {
  Process& holder = start_unkillable();
  start_waiter();
  EXPECT_TRUE(exits(pgsolo({"stop", "t"}), 75, "can't end its command"));
  holder.await_output(fmt::format("can't kill probe (pid {})", stage.await_start("holder").pid));
  EXPECT_EQ(stage.names("start"), Words{"holder"});
  stage.release("holder");
  EXPECT_TRUE(exits(holder.wait(), 76));
  stage.await_start("waiter");
}

TEST_F(Descendants, ThatOutlastTheGuardAreNamedTooAndTermStillWorks) {
  lease = 60s;
  Process& holder = start_unkillable();
  ::kill(guard_of(holder), SIGKILL);
  holder.await_output("warning [unkillable]: can't kill probe");
  const Exit exit = holder.end_with(SIGTERM);
  EXPECT_TRUE(exits(exit, 143, "still alive"));
  EXPECT_FALSE(has(exit.err, "the command with it"));
  EXPECT_EQ(db.sql("SELECT state FROM pgsolo.lease"), "running");
}

TEST_F(Descendants, OfAHealthCheckThatOutlastKillHoldUpNothing) {
  Process& leader =
      spawn({.arguments = may_change_user + Words{stage / "pgsolo", "lead", "t", "-d", db.url(),
                                                  "--health-every", "100ms", "--health",
                                                  "exec " + join(as_nobody, " ") + " sleep 300",
                                                  "--", "sleep", "300"}});
  EXPECT_TRUE(exits(leader.wait(), 124, "can't be killed"));
}

}  // namespace
}  // namespace pgsolo::test
