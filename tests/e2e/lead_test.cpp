#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

using Lead = EndToEnd;

TEST_F(Lead, TermHandsOverToAStandbyAndEndsAStandbyWithZero) {
  Process& leader = hold("a", {"lead", "t", "--restart"});
  EXPECT_EQ(db.sql("SELECT length_us FROM pgsolo.lease"), "20000000");
  Process& standby = line_up("b", {"lead", "t"}, {"exit=5"});
  EXPECT_TRUE(exits(line_up("c", {"lead", "t"}).end_with(SIGTERM), 0));
  standby.signal(SIGHUP);
  EXPECT_TRUE(exits(leader.end_with(SIGTERM), 0));
  await(
      "the standby to lead", [&] { return stage.saw("start", "b"); }, 5s);
  stage.release("b");
  EXPECT_TRUE(exits(standby.wait(), 5));
}

TEST_F(Lead, ASignalToEveryProcessOfAStandbyDoesNotReachItsNextCommand) {
  hold("a", {"lead", "t"});
  Process& standby = line_up("b", {"lead", "t"}, {"for=0"});
  const pid_t guard = children_of(standby.pid()).at(0);
  await("the process that is forked ahead", [guard] { return !children_of(guard).empty(); });
  const pid_t held = children_of(guard).at(0);
  for (const int number : {SIGHUP, SIGUSR1, SIGUSR2}) {
    for (const pid_t pid : {standby.pid(), guard, held}) ::kill(pid, number);
  }
  await("the signals to be taken", [held] {
    return contains(read_text(fmt::format("/proc/{}/status", held)), "ShdPnd:\t0000000000000000");
  });
  stage.release("a");
  EXPECT_TRUE(exits(standby.wait(), 0, "succeeded"));
}

TEST_F(Lead, KillsACommandThatIgnoresTheTerm) {
  Process& leader =
      start({"lead", "t", "--grace", "200ms", "-c", "trap '' TERM; echo deaf; sleep 100"});
  leader.await_output("deaf");
  EXPECT_TRUE(exits(leader.end_with(SIGTERM), 137));
}

TEST_F(Lead, StandsByThroughOutagesWithOneLineForEachChange) {
  db.crash();
  Process& leader = start(Words{"lead", "t", "--lease", "1", "--grace", "0"} + stage.probe("a"));
  leader.await_output("waiting for the database");
  let_pass(1s);
  db.start();
  leader.await_output("leading");
  EXPECT_EQ(lines_of(leader.err()).size(), 2) << leader.err();
  db.crash();
  leader.await_output("standing by again");
  db.start();
  stage.await_starts(2);
}

TEST_F(Lead, RestartBacksOffWhileTheCommandKeepsFailing) {
  Process& leader = start({"lead", "t", "--restart", "--", "false"});
  leader.await_output("failed with exit 1", 4);
  EXPECT_EQ(db.sql("SELECT max(started_at) - min(started_at) > '1.75s' FROM pgsolo.run"), "t");
  EXPECT_TRUE(exits(leader.end_with(SIGTERM), 0));
}

TEST_F(Lead, TellsSystemdThatAStandbyIsReadyAndWhenItLeads) {
  const os::Fd manager(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  (stage / "notify").copy(address.sun_path, sizeof address.sun_path - 1);
  ASSERT_EQ(::bind(manager.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  const auto await_message = [&manager](const std::string& part) {
    await(part, [&] {
      std::string message(1000, '\0');
      return ::recv(manager.get(), message.data(), message.size(), MSG_DONTWAIT) > 0 &&
             contains(message, part);
    });
  };
  hold("a", {"lead", "t"});
  Process& standby = start({"lead", "t", "-c", "echo \"<$NOTIFY_SOCKET>\""},
                           {"NOTIFY_SOCKET=" + stage / "notify"});
  await_message("READY=1\nSTATUS=standby: task 't' is busy");
  stage.release("a");
  await_message("STATUS=leading");
  EXPECT_EQ(standby.wait().out, "<>\n");
}

TEST_F(Lead, AsPid1TakesSignalsAndReapsOrphans) {
  const auto in_container = [this](const std::string& script) -> Process& {
    Launch container = launch({"lead", "t", "-c", script});
    const Words rights = ::geteuid() == 0 ? Words{} : Words{"--map-root-user"};
    container.arguments =
        Words{"unshare", "--pid", "--kill-child", "--mount-proc"} + rights + container.arguments;
    return spawn(container);
  };
  Process& leader = in_container(
      "trap 'exit 9' TERM; (true &); until ! ps -eo stat | grep -q Z; do :; done; echo clean; "
      "sleep 100 & wait");
  leader.await_output("clean");
  EXPECT_EQ(db.sql("SELECT pid FROM pgsolo.lease"), "1");
  Process& standby = in_container("true");
  standby.await_output("busy");
  ::kill(children_of(standby.pid()).at(0), SIGTERM);
  EXPECT_TRUE(exits(standby.wait(), 0));
  ::kill(children_of(leader.pid()).at(0), SIGTERM);
  EXPECT_TRUE(exits(leader.wait(), 9));
}

TEST_F(Lead, AStuckLeaderIsStoppedBeforeAStandbyStarts) {
  const std::string check = fmt::format(
      "cd {}; echo >>checks; [ ! -e stuck ] && [ $(($(wc -l <checks) % 3)) = 0 ]", stage / "");
  Process& leader =
      hold("first", {"lead", "t", "--grace", "200ms", "--health", check, "--health-every", "20ms"},
           {"stubborn"});
  line_up("second", {"lead", "t"});
  leader.await_output("(2 of 3 in a row)", 3);
  EXPECT_TRUE(leader.running());
  write_text(stage / "stuck", "");
  EXPECT_TRUE(exits(leader.wait(), 124, "--health failed three times"));
  stage.await_start("second");
  EXPECT_EQ(outcomes(), "timed_out");
  EXPECT_TRUE(has(pgsolo({"events"}).out, "--health"));
}

TEST_F(Lead, ACheckThatHangsCountsAsFailedAndHoldsUpNoEnd) {
  const Words lead{"lead", "t", "--health", "sleep 100", "--health-every"};
  EXPECT_TRUE(
      exits(pgsolo(lead + Words{"10ms", "--", "sleep", "100"}), 124, "did not end within 1s"));
  EXPECT_TRUE(exits(pgsolo(lead + Words{"10ms", "-c", "sleep 0.2; exit 3"}), 3));
}

TEST_F(Lead, NeverMissesTheEndOfItsCommandAfterTerm) {
  // TERM makes the launcher give two orders, and the command may end between them. Nothing else
  // would wake the guard within this lease and grace.
  for (int round = 0; round < 40; ++round) {
    Process& leader =
        start({"lead", "t", "--lease", "1h", "--grace", "1h", "-c", "echo up; exec sleep 1h"});
    leader.await_output("up");
    EXPECT_EQ(leader.end_with(SIGTERM).code, 143);
  }
}

TEST_F(Lead, OneThatHandsOverHasNotFailedAndKeepsItsExitCode) {
  const Words lead{"lead", "t", "--on-failure", "echo hook", "-c"};
  for (const auto& [script, code] :
       {std::pair{"echo up; exec sleep 100", 143},
        {"trap 'kill $!; exit 9' TERM; sleep 100 & echo up; wait", 9}}) {
    Process& leader = start(lead + Words{script});
    leader.await_output("up\n");
    const Exit exit = leader.end_with(SIGTERM);
    EXPECT_TRUE(exits(exit, code));
    EXPECT_EQ(exit.out, "up\n");
  }
  EXPECT_EQ(outcomes(), "stopped stopped");
  EXPECT_EQ(status_of("t"), "ok");
  EXPECT_EQ(pgsolo(lead + Words{"exit 9"}).out, "hook\n");
}

}  // namespace
}  // namespace pgsolo::test
