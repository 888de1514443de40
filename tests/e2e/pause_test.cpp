#include <csignal>

#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

using Pausing = EndToEnd;

TEST_F(Pausing, AFreezeCoversNewTasksOfItsNamespaceAndLeavesOwnPausesAlone) {
  pgsolo({"run", "prod/due", "--expect", "@hourly", "--", "true"});
  pgsolo({"pause", "prod/own", "--new"});
  pgsolo({"enqueue", "prod/q", "a"});
  EXPECT_TRUE(silent(pgsolo({"pause", "--all", "--namespace", "prod", "--note", "upgrade"})));
  EXPECT_TRUE(exits(pgsolo({"run", "prod/new", "--", "true"}), 75, "upgrade; pgsolo resume --all"));
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--also", "prod/a/b", "--", "true"}), 75));
  EXPECT_TRUE(exits(pgsolo({"work", "prod/q", "--drain", "--", "true"}), 75));
  EXPECT_TRUE(silent(pgsolo({"run", "production", "--", "true"})));
  EXPECT_TRUE(silent(pgsolo({"run", "prod/new", "--force", "--", "true"})));
  EXPECT_TRUE(exits(pgsolo({"resume", "prod/due"}), 0, "every task of prod/* is still paused"));
  EXPECT_EQ(status_of("prod/due") + status_of("prod/due", "pause/all"), "pausedtrue");
  EXPECT_EQ(occurrences(pgsolo({"status"}).out, "upgrade"), 1);

  let_age("2 days");
  EXPECT_TRUE(has(pgsolo({"doctor", "--json"}).out, "pgsolo resume --all --namespace prod\""));
  Process& waiter = line_up("a", {"run", "prod/new", "--wait"}, {"for=0", "lock=t"});
  EXPECT_TRUE(exits(pgsolo({"resume", "--all", "--namespace", "prod"}), 0,
                    "task 'prod/own' is still paused"));
  EXPECT_TRUE(exits(waiter.wait(), 0));
  EXPECT_EQ(status_of("prod/due") + status_of("prod/own"), "okpaused");
  EXPECT_EQ(json_at(pgsolo({"events", "--json"}).out, "/0/task"), "prod/*");
}

TEST_F(Pausing, AlertsGoOnInAFreeze) {
  const Words pass{"alert", "--one-pass", "--", "cat"};
  pgsolo(pass);
  pgsolo({"run", "t", "--", "false"});
  pgsolo({"pause", "--all"});
  EXPECT_TRUE(has(pgsolo(pass).out, "Task t failed"));
  EXPECT_TRUE(exits(pgsolo({"pause", "t", "--all"}), 64, "not both"));
}

TEST_F(Pausing, ForAWhileEndsByItself) {
  pgsolo({"run", "t", "--expect", "@hourly", "--", "true"});
  pgsolo({"pause", "t", "--for", "1h"});
  let_age("3 hours");
  db.sql(
      "UPDATE pgsolo.task SET timed_pause_at = paused_at, paused_until = now() + interval '300ms'");
  await("its end", [this] { return status_of("t") != "paused"; });
  EXPECT_EQ(status_of("t"), "ok");
  pgsolo({"pause", "--all", "--for", "1s"});
  EXPECT_TRUE(silent(pgsolo({"run", "t", "--wait", "--", "true"})));
  EXPECT_EQ(db.sql("SELECT max(started_at) >= max(paused_until) FROM pgsolo.run, pgsolo.task"),
            "t");
  EXPECT_EQ(occurrences(pgsolo({"events"}).out, "its time was over"), 2);
}

TEST_F(Pausing, ASecondPauseKeepsTheFirstOnesNoteAndNeverShortensIt) {
  pgsolo({"pause", "t", "--new", "--note", "incident", "--for", "1h"});
  const std::string until = status_of("t", "pause/until");
  EXPECT_TRUE(exits(pgsolo({"pause", "t", "--note", "lunch", "--for", "1ms"}), 0,
                    ": incident; that stands"));
  EXPECT_EQ(status_of("t", "pause/note") + status_of("t", "pause/until"), "incident" + until);
  EXPECT_TRUE(exits(pgsolo({"pause", "t"}), 0, "now until a resume"));
  EXPECT_TRUE(exits(pgsolo({"pause", "t", "--for", "1ms"}), 0, "already paused"));
  EXPECT_EQ(status_of("t", "pause/until"), "null");
}

TEST_F(Pausing, AFreezeWaitsForAClaimThatIsUnderWay) {
  pgsolo({"run", "t", "--", "true"});
  Client slow(db.url());
  slow("BEGIN; SELECT FROM pgsolo.task FOR NO KEY UPDATE");
  start(Words{"run", "t"} + stage.probe("a"));
  db.await_sql("SELECT count(*) FROM pg_locks WHERE NOT granted", "1");
  Process& freeze = start({"pause", "--all"});
  db.await_log("LOCK pgsolo.task");
  EXPECT_TRUE(freeze.running());
  slow("COMMIT");
  EXPECT_TRUE(silent(freeze.wait()));
  // On a slow machine the claim may have timed out, and have seen the freeze at its next try.
  const bool shown = status_of("t", "holders") != "[]";
  if (shown) stage.await_start("a");
  EXPECT_EQ(stage.saw("start", "a"), shown);
}

}  // namespace
}  // namespace pgsolo::test
