#include "support/terminal.hpp"

#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

class OnATerminal : public EndToEnd {
 protected:
  OnATerminal() {
    write_text(stage / "ask",
               "printf 'name? ' >/dev/tty; read -r name </dev/tty; echo \"hello $name\"\n");
    write_text(stage / "count",
               "n=0; trap 'n=$((n + 1)); echo \"int $n\" >&2' INT; echo up >&2; until test -e "
               "done; do sleep 0.01; done; echo \"total $n\"\n");
    write_text(stage / "nap", "echo up >&2; exec sleep 100\n");
  }

  void answer(const std::string& line) {
    terminal.type(line + '\n');
    terminal.expect("name? ");
    terminal.type("ada\n");
  }

  void interrupt(const std::string& line) {
    terminal.type(line + '\n');
    terminal.expect("up");
    terminal.type("\x03");
  }

  Terminal terminal{launch({}).variables, stage / ""};
};

TEST_F(OnATerminal, TheCommandCanPromptAloneInAPipelineOrInAScript) {
  for (const char* line :
       {"pgsolo run t -- sh ask", "echo | pgsolo run t -- sh ask | cat",
        "sh -c 'pgsolo run t -- sh ask </dev/null; true'", "echo \"$(pgsolo run t -- sh ask)\"",
        "pgsolo run t -- pgsolo run u -- sh ask | cat"}) {
    answer(line);
    EXPECT_TRUE(has(terminal.expect(Terminal::prompt), "hello ada")) << line;
  }
}

TEST_F(OnATerminal, AScriptHasTheTerminalBackAfterwards) {
  answer("sh -c 'pgsolo run t -- true; sh ask'");
  EXPECT_TRUE(has(terminal.expect(Terminal::prompt), "hello ada"));
}

TEST_F(OnATerminal, APagerCanReadTheKeyboardAfterTheCommandHas) {
  answer(
      "pgsolo run t -c 'sh ask; until test -e done; do sleep 0.01; done' | { read -r line; sh ask; "
      "echo \"got $line\"; touch done; }");
  terminal.expect("name? ");
  terminal.type("bob\n");
  EXPECT_TRUE(has(terminal.expect(Terminal::prompt), "hello bob\r\ngot hello ada"));
}

TEST_F(OnATerminal, CtrlCReachesTheCommandOnce) {
  for (const char* line :
       {"pgsolo run t -- bash count", "pgsolo run t -- bash count | (trap '' INT; cat)",
        "bash -c 'pgsolo run t -- bash count; true'"}) {
    terminal.run("rm -f done");
    interrupt(line);
    terminal.expect("int 1");
    let_pass(200ms);
    write_text(stage / "done", "");
    EXPECT_TRUE(has(terminal.expect(Terminal::prompt), "total 1")) << line;
  }
}

TEST_F(OnATerminal, CtrlCEndsAScriptAndFreesTheTask) {
  for (const char* line : {"bash -c 'pgsolo run t -- sh nap; touch after'",
                           "dash -c 'pgsolo run t -- sh nap; touch after'",
                           "bash -c 'pgsolo run t -- sh nap | cat; touch after'"}) {
    interrupt(line);
    terminal.expect(Terminal::prompt);
    EXPECT_TRUE(has(terminal.run("echo \"code $?\""), "code 130")) << line;
    EXPECT_FALSE(std::filesystem::exists(stage / "after")) << line;
    db.await_sql("SELECT count(*) FROM pgsolo.lease", "0");
  }
  EXPECT_EQ(outcomes(), "failed failed failed");
}

TEST_F(OnATerminal, CtrlZSuspendsTheJobAndFgResumesIt) {
  for (const char* line : {"pgsolo run t -- sh ask", "pgsolo run t -- sh ask | cat",
                           "sh -c 'pgsolo run t -- sh ask; true'"}) {
    terminal.type(fmt::format("{}\n", line));
    terminal.expect("name? ");
    terminal.type("\x1a");
    EXPECT_TRUE(has(terminal.expect(Terminal::prompt), "Stopped")) << line;
    EXPECT_TRUE(exits(pgsolo({"run", "t", "--", "true"}), 75));
    await_state(std::stoi(db.sql("SELECT pid FROM pgsolo.lease")), 'T');
    terminal.type("fg\nada\n");
    EXPECT_TRUE(has(terminal.expect(Terminal::prompt), "hello ada")) << line;
  }
}

TEST_F(OnATerminal, AJobSuspendedPastItsLeaseIsEnded) {
  terminal.type(fmt::format("pgsolo run t --lease 1 --grace 0.2 {}\n",
                            join(stage.probe("a", {"stubborn"}), " ")));
  stage.await_start("a");
  terminal.type("\x1a");
  terminal.expect(Terminal::prompt);
  hold("b", {"run", "t", "--wait"});
  EXPECT_TRUE(has(terminal.run("fg; echo \"code $?\""), "code 76"));
}

TEST_F(OnATerminal, ABackgroundJobStopsToPromptUntilFg) {
  terminal.run("set -b; pgsolo run t -- sh ask &");
  terminal.expect("Stopped");
  terminal.type("fg\nada\n");
  EXPECT_TRUE(has(terminal.expect("ada"), "hello ada"));
}

TEST_F(OnATerminal, AHangUpEndsTheCommandAndFreesTheTask) {
  terminal.type("pgsolo run t -- sh nap\n");
  terminal.expect("up");
  terminal.hang_up();
  db.await_sql("SELECT signal FROM pgsolo.run", "1");
  EXPECT_TRUE(silent(pgsolo({"run", "t", "--wait", "--", "true"})));
}

TEST_F(OnATerminal, AWaiterSeesTheHolderItsNoteAndItsOwnPosition) {
  const Process& holder = hold("a", {"run", "t", "--note", "v2"});
  line_up("b", {"run", "t", "--wait"});
  terminal.type("pgsolo run t --wait -- true\n");
  const std::string seen = terminal.expect("position 2");
  EXPECT_TRUE(has(seen, fmt::format("pid {}", holder.pid())));
  EXPECT_TRUE(has(seen, ": v2"));
  EXPECT_TRUE(has(terminal.expect("waited 1."), "position 2"));
  terminal.type("\x03");
  terminal.expect(Terminal::prompt);
  EXPECT_TRUE(has(terminal.run("echo \"code $?\""), "code 130"));
  EXPECT_EQ(db.sql("SELECT count(*) FROM pgsolo.lease WHERE state = 'waiting'"), "1");
}

TEST_F(OnATerminal, TablesHaveColourUnlessItIsTurnedOff) {
  pgsolo({"run", "t", "--", "false"});
  for (const std::string command : {"status", "history", "doctor"}) {
    EXPECT_TRUE(has(terminal.run("pgsolo " + command), "\033[3"));
    EXPECT_FALSE(has(terminal.run("NO_COLOR=1 pgsolo " + command), "\033"));
    EXPECT_FALSE(has(pgsolo({command}).out, "\033"));
  }
}

TEST_F(OnATerminal, ADrainShowsItsProgress) {
  pgsolo({"enqueue", "q", "a", "b", "c"});
  EXPECT_TRUE(has(terminal.run("pgsolo work q --drain -- true"), "2 waiting, 0 running, 0 failed"));
}

TEST_F(OnATerminal, ARunThatIsSkippedWithExitZeroStillSaysWhy) {
  hold("a", {"run", "t"});
  terminal.type("pgsolo run t -E 0 -- true\n");
  EXPECT_TRUE(has(terminal.expect("held by"), "task 't' is busy"));
}

}  // namespace
}  // namespace pgsolo::test
