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

  pgsolo({"run", "d", "--order", "9", "--", "true"});
  EXPECT_TRUE(exits(pgsolo({"remove", "d"}), 0, "still refuses an --order below 9"));
  EXPECT_TRUE(exits(pgsolo({"run", "d", "--order", "1", "--", "true"}), 75));
  const std::string advice = pgsolo({"remove", "d"}).err;
  EXPECT_TRUE(silent(shell(advice.substr(advice.find("pgsolo remove")))));
  EXPECT_EQ(pgsolo({"run", "d", "--order", "1", "--", "echo", "anew"}).out, "anew\n");
}

TEST_F(Remove, KeepsAnItemThatIsEnqueuedWhileItIsUnderWay) {
  pgsolo({"run", "q", "--", "true"});
  // The lock on another table holds up the removal, after all that comes before it.
  Client application(db.url());
  application("BEGIN; LOCK pgsolo.told");
  Process& removal = start({"remove", "q"});
  db.await_sql("SELECT count(*) FROM pg_locks WHERE NOT granted", "1");
  application("SELECT pgsolo.enqueue('q', 'x'); COMMIT");
  EXPECT_TRUE(exits(removal.wait(), 75, "1 item"));
  EXPECT_EQ(pgsolo({"work", "q", "--drain", "--", "printenv", "PGSOLO_ITEM"}).out, "x\n");

  application("BEGIN; SELECT pgsolo.enqueue('q', 'y')");
  EXPECT_TRUE(silent(pgsolo({"remove", "q"})));
  application("COMMIT");
  EXPECT_EQ(pgsolo({"work", "q", "--drain", "--", "printenv", "PGSOLO_ITEM"}).out, "y\n");
}

}  // namespace
}  // namespace pgsolo::test
