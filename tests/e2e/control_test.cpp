// stop, pause, resume, forget, prune, and the config file.
#include <csignal>

#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

using Control = EndToEnd;

TEST_F(Control, StopReturnsWhenTheWholeTreeHasEnded) {
  for (const Words& options : {Words{"--lease", "1h"}, Words{"--pooled", "--lease", "3"}}) {
    Process& run = hold(options[0], Words{"run", "t", "--once", "k", "--grace", "500ms"} + options,
                        {"stubborn", "daemon"});
    EXPECT_TRUE(silent(pgsolo({"stop", "t"})));
    EXPECT_FALSE(stage.locked("t"));
    EXPECT_TRUE(exits(run.wait(), 76, "pgsolo stop, from "));
  }
  EXPECT_EQ(outcomes(), "stopped stopped");
  EXPECT_TRUE(exits(pgsolo({"stop", "t"}), 0, "not running"));
}

TEST_F(Control, StopNeverFreesATaskWhoseHolderDoesNotAnswer) {
  Process& run = hold("a", {"run", "t", "--lease", "10"});
  run.signal(SIGSTOP);
  await_state(run.pid(), 'T');
  EXPECT_TRUE(exits(pgsolo({"stop", "t"}), 75, "doesn't answer; its lease runs out"));
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--", "true"}), 75));
  EXPECT_TRUE(exits(run.end_with(SIGCONT), 76));
}

TEST_F(Control, PauseHoldsBackNewRunsUntilResume) {
  Process& running = hold("a", {"run", "t"});
  EXPECT_TRUE(silent(pgsolo({"pause", "t", "--note", "freeze"})));
  EXPECT_EQ(json_at(pgsolo({"status", "--json"}).out, "/0/state"), "paused");
  line_up("b", {"run", "t", "--wait"});
  stage.release("a");
  EXPECT_TRUE(silent(running.wait()));
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--", "true"}), 75, "freeze"));
  EXPECT_TRUE(exits(pgsolo({"run", "u", "--also", "t", "--", "true"}), 75, "paused"));
  EXPECT_EQ(pgsolo({"run", "t", "--force", "--", "echo", "hotfix"}).out, "hotfix\n");
  EXPECT_FALSE(stage.saw("start", "b"));
  EXPECT_TRUE(silent(pgsolo({"resume", "t"})));
  stage.await_start("b");
}

TEST_F(Control, AMistypedTaskIsToldSo) {
  EXPECT_TRUE(exits(pgsolo({"pause", "deploy"}), 64, "--new"));
  EXPECT_TRUE(silent(pgsolo({"pause", "deploy", "--new"})));
  EXPECT_TRUE(exits(pgsolo({"run", "deploy", "--", "true"}), 75));
  for (const Words& command : {Words{"stop", "delpoy"}, Words{"pause", "delpoy"},
                               Words{"resume", "delpoy"}, Words{"forget", "delpoy", "k"}}) {
    EXPECT_TRUE(exits(pgsolo(command), 64, "did you mean deploy?"));
  }
}

TEST_F(Control, ForgetLetsAKeyRunAgainButNotWhileItRuns) {
  Process& run = hold("a", {"run", "t", "--once", "k"});
  EXPECT_TRUE(exits(pgsolo({"forget", "t", "k"}), 75, "is running"));
  stage.release_all();
  run.wait();
  EXPECT_TRUE(exits(pgsolo({"forget", "t", "other"}), 64, "not on record"));
  EXPECT_TRUE(silent(pgsolo({"forget", "t", "k"})));
  EXPECT_EQ(pgsolo({"run", "t", "--once", "k", "-c", "echo $PGSOLO_ATTEMPT"}).out, "1\n");
}

TEST_F(Control, PruningFoldsPastPeriodsAndRepeatsNothing) {
  const std::string period =
      pgsolo({"run", "t", "--per", "1s", "-c", "printf %s $PGSOLO_ONCE"}).out;
  const Words leap_years{"run", "t", "--per", "0 0 29 2 *", "--", "echo", "ran"};
  pgsolo(leap_years);
  pgsolo({"run", "t", "--once", "k", "--", "true"});
  db.sql(
      "INSERT INTO pgsolo.run SELECT task, n, once, item, host, os_user, pid, program, note, "
      "started_at, 0, ended_at, outcome "
      "FROM pgsolo.run, generate_series(1, 5000) AS n WHERE once = 'k'");
  const std::string token = db.sql("SELECT token FROM pgsolo.task");
  pgsolo({"prune", "--older-than", "1h"});
  EXPECT_EQ(db.sql("SELECT count(*) FROM pgsolo.run"), "5003");

  db.await_sql("SELECT min(period_end) < now() FROM pgsolo.once", "t");
  EXPECT_TRUE(exits(pgsolo({"prune", "--older-than", "0", "-v"}), 0, "5003 runs"));
  EXPECT_EQ(db.sql("SELECT count(*) FROM pgsolo.once"), "2");
  for (const std::string& key : {period, std::string("k")})
    EXPECT_TRUE(silent(pgsolo({"run", "t", "--once", key, "--", "false"})));
  EXPECT_TRUE(silent(pgsolo(leap_years)));
  EXPECT_GT(std::stoll(pgsolo({"run", "t", "--per", "1s", "-c", "echo $PGSOLO_TOKEN"}).out),
            std::stoll(token));
}

TEST_F(Control, OldHistoryGoesByItself) {
  const Words run{"run", "t", "--per", "1s", "--force", "--", "true"};
  pgsolo(run);
  db.sql(
      "UPDATE pgsolo.run SET token = 1, ended_at = now() - interval '31d'; UPDATE pgsolo.task SET "
      "tidied_at = now() - interval '2h';"
      "UPDATE pgsolo.once SET key = 'old', period_end = now() - interval '31d'");
  pgsolo(run);
  EXPECT_EQ(db.sql("SELECT (SELECT count(*) FROM pgsolo.run), (SELECT count(*) FROM pgsolo.once)"),
            "1|1");
  db.await_sql("SELECT tidied_at < now() - interval '1s' FROM pgsolo.task", "t");
  pgsolo(run, {"PGSOLO_RETENTION=1s"});
  EXPECT_EQ(db.sql("SELECT count(*), sum(succeeded) FROM pgsolo.run, pgsolo.task"), "1|3");
}

TEST_F(Control, AFlagBeatsTheEnvironmentWhichBeatsTheConfigFile) {
  std::filesystem::create_directories(stage / ".config/pgsolo");
  write_text(stage / ".config/pgsolo/config", fmt::format("database = {}\nlease = 11\n", db.url()));
  const auto lease = [this](const Words& variables, const Words& options) {
    const Words ask{"--", postgres_tool("psql"), db.url(), "-Atc",
                    "SELECT length_us / 1000000 FROM pgsolo.lease"};
    return execute({.arguments = Words{"env", "-i", "HOME=" + stage / ""} + variables +
                                 Words{program, "run", "t"} + options + ask})
        .out;
  };
  EXPECT_EQ(lease({}, {}), "11\n");
  EXPECT_EQ(lease({"PGSOLO_LEASE=12"}, {}), "12\n");
  EXPECT_EQ(lease({"PGSOLO_LEASE=12"}, {"--lease", "13"}), "13\n");
}

TEST_F(Control, AConfigFileThatShowsAPasswordToAllGetsAWarning) {
  write_text(stage / "config", fmt::format("database = {}\n", db.url("app:s3cret")));
  const Words run{"run", "t", "--config", stage / "config", "--", "true"};
  std::filesystem::permissions(stage / "config", static_cast<std::filesystem::perms>(0644));
  EXPECT_TRUE(exits(pgsolo(run), 0, "warning [config-permissions]"));
  std::filesystem::permissions(stage / "config", static_cast<std::filesystem::perms>(0640));
  EXPECT_TRUE(silent(pgsolo(run)));
  write_text(stage / "config", "\nlease = soon\n");
  EXPECT_TRUE(exits(pgsolo(run), 64, "line 2: lease: 'soon'"));
  EXPECT_TRUE(exits(pgsolo({"status"}, {"PGSOLO_CONFIG=" + stage / "none"}), 64, "can't read"));
}

TEST_F(Control, StopWaitingEndsWaitersAlsoFrozenOnesAndLeavesTheRun) {
  Process& holder = hold("good", {"run", "t"});
  Process& waiter = line_up("bad", {"run", "t", "--wait", "--note", "v2"});
  Process& standby = line_up("standby", {"lead", "t", "--pooled"});
  Process& frozen = line_up("frozen", {"run", "t", "--wait", "--lease", "1"});
  frozen.signal(SIGSTOP);
  EXPECT_TRUE(silent(pgsolo({"stop", "t", "--waiting"})));
  for (Process* each : {&waiter, &standby})
    EXPECT_TRUE(exits(each->wait(), 75, "was ended by pgsolo stop, from "));
  EXPECT_TRUE(exits(pgsolo({"stop", "t", "--waiting"}), 0, "nobody waits"));
  EXPECT_EQ(json_size(pgsolo({"events", "--json"}).out), 3);

  stage.release("good");
  EXPECT_TRUE(silent(holder.wait()));
  db.await_sql("SELECT renewed_at < now() - interval '1s' FROM pgsolo.lease", "t");
  EXPECT_TRUE(silent(pgsolo({"run", "t", "--", "true"})));
  EXPECT_TRUE(exits(frozen.end_with(SIGCONT), 75));
  EXPECT_EQ(stage.names("start"), Words{"good"});
}

}  // namespace
}  // namespace pgsolo::test
