#include <csignal>

#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

using Remove = EndToEnd;

TEST_F(Remove, TakesATaskOutOfEveryReportAndItsTokensGoOnGrowing) {
  const Words pass{"alert", "--one-pass", "--", "cat"};
  pgsolo({"run", "t", "--per", "hour", "--capture", "-c", "echo oops; false"});
  db.sql("UPDATE pgsolo.task SET token = 9000000000000000");
  pgsolo(pass);
  pgsolo({"pause", "t"});
  EXPECT_TRUE(silent(pgsolo({"remove", "t"})));
  let_age("1 day");
  EXPECT_EQ(pgsolo({"status", "--json"}).out + pgsolo({"history", "--json"}).out + pgsolo(pass).out,
            "[]\n[]\n");
  EXPECT_FALSE(has(pgsolo({"metrics"}).out, "task="));
  EXPECT_EQ(db.sql("SELECT count(*) FROM pgsolo.output"), "0");
  EXPECT_EQ(json_at(pgsolo({"events", "t", "--json"}).out, "/0/kind"), "removed");
  EXPECT_TRUE(exits(pgsolo({"remove", "t"}), 64, "there is no task"));
  EXPECT_GT(std::stoll(pgsolo({"run", "t", "--", "printenv", "PGSOLO_TOKEN"}).out),
            9000000000000000);
  EXPECT_EQ(status_of("t", "recent"), R"(["succeeded"])");
}

TEST_F(Remove, IsRefusedWhileTheTaskIsInUseButNotByADeadHolder) {
  Process& holder = hold("a", {"run", "t", "--lease", "2", "--grace", "0"});
  EXPECT_TRUE(exits(pgsolo({"remove", "t", "--force"}), 75, "held by"));
  pgsolo({"pause", "u", "--new"});
  line_up("b", {"run", "u", "--wait"});
  EXPECT_TRUE(exits(pgsolo({"remove", "u"}), 75, "is waited for"));
  write_text(stage / "crontab", "# pgsolo: name=j\n0 0 29 2 * true\n");
  Process& host = start({"cron", stage / "crontab"});
  db.await_sql("SELECT count(*) FROM pgsolo.scheduler", "1");
  EXPECT_TRUE(exits(pgsolo({"remove", "j"}), 75, "still in the crontab"));
  host.end_with(SIGTERM);
  EXPECT_TRUE(silent(pgsolo({"remove", "j"})));

  holder.signal(SIGSTOP);
  await("the takeover", [this] { return pgsolo({"remove", "t"}).code == 0; });
  EXPECT_EQ(status_of("t") + status_of("j"), "unknownunknown");
}

TEST_F(Remove, TakesForceForKeysItemsAndTheOrder) {
  const Words once{"run", "t", "--once", "k", "--", "echo", "ran"};
  pgsolo(once);
  pgsolo({"enqueue", "q", "a"});
  EXPECT_TRUE(exits(pgsolo({"remove", "t"}), 75, "1 --once key"));
  EXPECT_TRUE(exits(pgsolo({"remove", "q"}), 75, "1 item"));
  EXPECT_TRUE(silent(pgsolo(once)));
  EXPECT_TRUE(silent(shell("pgsolo remove t --force && pgsolo remove q --force")));
  EXPECT_EQ(pgsolo(once).out + status_of("q"), "ran\nunknown");

  EXPECT_EQ(
      shell("pgsolo run d --order 9 -- true; pgsolo remove d; pgsolo run d --order 1 -- echo early")
          .out,
      "");
  EXPECT_EQ(shell("pgsolo remove d --force; pgsolo run d --order 1 -- echo anew").out, "anew\n");
}

}  // namespace
}  // namespace pgsolo::test
