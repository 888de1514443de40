#include <csignal>

#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

class Trigger : public EndToEnd {
 protected:
  Process& schedule(const std::string& crontab, const Words& options = {}) {
    pgsolo({"init"});
    write_text(stage / "crontab", crontab);
    Process& host = start(Words{"cron", stage / "crontab"} + options);
    db.await_sql(fmt::format("SELECT count(*) FROM pgsolo.scheduler WHERE pid = {}", host.pid()),
                 "1");
    return host;
  }

  static std::string job(const std::string& options, const std::string& command) {
    return fmt::format("# pgsolo: {}\n0 0 29 2 * {}\n", options, command);
  }
};

TEST_F(Trigger, RunsAJobOnceWithItsOwnSettingsAndClearsItsTrouble) {
  const PgBouncer pooler(db, "transaction", 2);
  const std::string crontab = "A=b\n" +
                              job("name=j", "echo $A; [ -e " + stage / "mended" + " ] || exit 3") +
                              job("name=slow timeout=1ms", "sleep 9");
  Process& first = schedule(crontab, {"--pooled", "-d", pooler.url()});
  EXPECT_TRUE(exits(pgsolo({"trigger", "j", "--wait", "-d", pooler.url()}), 3, "failed, exit 3"));
  Process& second = schedule(crontab);
  EXPECT_TRUE(exits(pgsolo({"trigger", "slow", "--wait"}), 124));
  let_age("5 years");
  EXPECT_EQ(status_of("j"), "missed");
  write_text(stage / "mended", "");
  EXPECT_TRUE(silent(pgsolo({"trigger", "j", "--wait"})));
  EXPECT_EQ(status_of("j"), "ok");
  EXPECT_EQ(first.end_with(SIGTERM).out + second.end_with(SIGTERM).out, "j: b\nj: b\n");
  EXPECT_EQ(db.sql("SELECT count(*) FROM pgsolo.once WHERE key NOT LIKE 'trigger-%'"), "0");
  EXPECT_EQ(occurrences(pgsolo({"events"}).out, "triggered"), 3);
}

TEST_F(Trigger, WaitsForARunningJobAndRequestsMeanwhileAreOne) {
  schedule(job("name=j", join(stage.probe("job", {"for=0"}), " ").substr(3)));
  hold("holder", {"run", "j"});
  EXPECT_TRUE(silent(pgsolo({"trigger", "j"})));
  db.await_sql("SELECT count(*) FROM pgsolo.lease WHERE state = 'waiting'", "1");
  EXPECT_TRUE(exits(pgsolo({"trigger", "j", "--wait=10ms"}), 75, "runs all the same"));
  Process& waiter = start({"trigger", "j", "--wait"});
  db.await_sql("SELECT count(*) FROM pgsolo.event", "3");
  stage.release_all();
  EXPECT_TRUE(silent(waiter.wait()));
  EXPECT_EQ(stage.names("start"), (Words{"holder", "job"}));
}

TEST_F(Trigger, SaysWhyAJobWillNotRun) {
  Process& host =
      schedule(job("name=j", "true") + job("name=idle unless-sql='SELECT true'", "false"));
  EXPECT_TRUE(exits(pgsolo({"trigger", "jj"}), 64, "did you mean j?"));
  EXPECT_TRUE(silent(pgsolo({"trigger", "idle", "--wait"})));
  hold("holder", {"run", "j"});
  Process& waiter = start({"trigger", "j", "--wait"});
  db.await_sql("SELECT count(*) FROM pgsolo.lease WHERE state = 'waiting'", "1");
  pgsolo({"pause", "j", "--note", "why"});
  EXPECT_TRUE(exits(waiter.wait(), 75, "why"));
  EXPECT_TRUE(exits(pgsolo({"trigger", "j"}), 75, "is paused"));
  host.end_with(SIGTERM);
  EXPECT_TRUE(exits(pgsolo({"trigger", "idle"}), 75, "no live scheduler"));
}

TEST_F(Trigger, LetsOneJobFollowAnotherInItsNamespaceAndWaitsOutRetries) {
  Process& host =
      schedule(job("name=extract attempts=2 retry-delay=300ms on-success='pgsolo trigger load'",
                   "[ $PGSOLO_ATTEMPT = 2 ]") +
                   job("name=load", "echo loaded"),
               {"--namespace", "prod"});
  EXPECT_TRUE(silent(pgsolo({"trigger", "prod/extract", "--wait"})));
  host.await_output("prod/load: loaded");
}

}  // namespace
}  // namespace pgsolo::test
