// Another application has filled the server's NOTIFY queue, so no notification can be sent.
#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

class FullNotifyQueue : public EndToEnd {
 protected:
  Client stuck_listener = db.fill_notify_queue();
};

TEST_F(FullNotifyQueue, DoesNotMakeAFinishedKeyRunAgain) {
  EXPECT_THROW(db.sql("SELECT pg_notify('any', '')"), pg::SqlError);
  Process& holder = hold("holder", {"run", "t", "--once", "k"});
  Process& waiter = line_up("waiter", {"run", "t", "--once", "k", "--wait"});
  stage.release_all();
  EXPECT_TRUE(silent(holder.wait()));
  EXPECT_TRUE(silent(waiter.wait()));
  EXPECT_EQ(stage.names("start"), Words{"holder"});
}

TEST_F(FullNotifyQueue, StopsNeitherTheWaitListNorAnOperator) {
  Process& holder = hold("holder", {"run", "t", "--lease", "5"});
  const Words shared{"run", "t", "--shared", "--wait"};
  Process& old = line_up("old", shared + Words{"--latest"}, {"shared"});
  line_up("new", shared + Words{"--latest"}, {"shared"});
  line_up("other", shared, {"shared"});
  EXPECT_TRUE(exits(old.wait(), 75, "replaced"));
  for (const char* command : {"pause", "stop", "resume"})
    EXPECT_TRUE(silent(pgsolo({command, "t"}))) << command;
  EXPECT_TRUE(exits(holder.wait(), 76));
  stage.await_starts(3);
}

TEST_F(FullNotifyQueue, LosesNoItem) {
  pgsolo({"init"});
  Process& worker = start({"work", "q", "-v", "--", "printenv", "PGSOLO_ITEM"});
  worker.await_output("waiting for items");
  EXPECT_TRUE(silent(pgsolo({"enqueue", "q", "first", "second"})));
  db.sql("SELECT pgsolo.enqueue('q', 'third')");
  worker.await_output("first\nsecond\nthird\n");
}

using RevokedNotify = EndToEnd;

TEST_F(RevokedNotify, CostsOnlyTime) {
  db.sql("REVOKE EXECUTE ON FUNCTION pg_notify FROM PUBLIC");
  EXPECT_TRUE(silent(shell("pgsolo enqueue q a && pgsolo work q --drain -- true")));
  EXPECT_EQ(outcomes(), "succeeded");
}

}  // namespace
}  // namespace pgsolo::test
