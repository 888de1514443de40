// The line of waiters.
#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

using Line = EndToEnd;

const Words wait{"run", "t", "--wait"};

TEST_F(Line, IsFirstComeFirstServed) {
  Words names{"holder"};
  hold("holder", {"run", "t"});
  for (int i = 0; i < 12; ++i)
    line_up(names.emplace_back(fmt::format("w{}", i)),
            wait + Words{i % 3 == 0 ? "--pooled" : "-q"});
  stage.release_all();
  stage.await_starts(names.size());
  EXPECT_EQ(stage.names("start"), names);
}

TEST_F(Line, IsNotJumpedByANewcomer) {
  Process& holder = hold("a", {"run", "t"});
  Process& waiter = line_up("b", wait);
  waiter.signal(SIGSTOP);
  await_state(waiter.pid(), 'T');
  stage.release("a");
  holder.wait();
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--", "true"}), 75, fmt::format("pid {}", waiter.pid())));
  waiter.signal(SIGCONT);
  stage.await_start("b");
}

TEST_F(Line, MovesOnPastWaitersThatHaveDiedOrFrozen) {
  hold("a", {"run", "t"});
  line_up("dead", wait).end_with(SIGKILL);
  Process& frozen = line_up("frozen", wait + Words{"--lease", "2", "--grace", "1"});
  line_up("b", wait);
  line_up("c", wait);
  frozen.signal(SIGSTOP);
  stage.release("a");
  await(
      "b to start", [&] { return stage.saw("start", "b"); }, 3s + 2s);
  frozen.signal(SIGCONT);
  stage.release_all();
  stage.await_starts(4);
  EXPECT_EQ(stage.names("start"), (Words{"a", "b", "c", "frozen"}));
}

TEST_F(Line, KeepsItsOrderThroughAnOutageLongerThanTheWaitersLeases) {
  hold("a", {"run", "t"});
  for (const char* name : {"b", "c", "d", "e"}) line_up(name, wait + Words{"--lease", "2"});
  terminate_backends();
  db.sql("CHECKPOINT");
  db.crash();
  let_pass(2500ms);
  db.start();
  stage.release_all();
  stage.await_starts(5);
  EXPECT_EQ(stage.names("start"), (Words{"a", "b", "c", "d", "e"}));
}

TEST_F(Line, AReleaseNotifiesOnlyTheNextWaiter) {
  Process& holder = hold("a", {"run", "t"});
  std::list<pg::Link> listeners;
  for (const char* name : {"b", "c", "d"}) {
    const Process& waiter = line_up(name, wait);
    const std::string channel = db.sql(fmt::format(
        "SELECT 'pgsolo_' || left(id, 16) FROM pgsolo.lease WHERE pid = {}", waiter.pid()));
    listeners.emplace_back(db.url()).execute("LISTEN " + channel);
  }
  stage.release("a");
  holder.wait();
  stage.await_start("b");
  std::vector<bool> notified;
  for (pg::Link& listener : listeners) {
    listener.execute("SELECT 1");
    notified.push_back(listener.take_notifications());
  }
  EXPECT_EQ(notified, (std::vector{true, false, false}));
}

TEST_F(Line, ARunThatHasNeitherWaitedNorRenewedNotifiesTheNextWaiterToo) {
  Process& holder = hold("a", {"run", "t", "--pooled", "--lease", "1h"});
  // The notification follows the release. A waiter that polls in between needs none, and gets none.
  Process& waiter = line_up("b", wait);
  waiter.signal(SIGSTOP);
  await_state(waiter.pid(), 'T');
  pg::Link listener(db.url());
  listener.execute(
      "LISTEN " +
      db.sql("SELECT 'pgsolo_' || left(id, 16) FROM pgsolo.lease WHERE state = 'waiting'"));
  stage.release("a");
  holder.wait();
  await("a notification", [&] { return listener.take_notifications(); });
}

TEST_F(Line, OnlyTheLatestOfTheLatestWaitersStays) {
  Process& holder = hold("v1", wait + Words{"--latest"});
  line_up("plain", wait);
  Process& old = line_up("v2", wait + Words{"--latest"});
  const Process& newer = line_up("v3", wait + Words{"--latest"});
  EXPECT_TRUE(exits(old.wait(), 75, fmt::format("pid {}", newer.pid())));
  EXPECT_TRUE(holder.running());
  stage.release_all();
  stage.await_starts(3);
  EXPECT_EQ(stage.names("start"), (Words{"v1", "plain", "v3"}));
}

TEST_F(Line, AReplacedWaiterThatThawsDoesNotComeBackAsTheLatest) {
  hold("v1", {"run", "t"});
  Process& old = line_up("v2", wait + Words{"--latest", "--lease", "1", "--grace", "0"});
  old.signal(SIGSTOP);
  db.await_sql(
      "SELECT renewed_at < now() - interval '1.2s' FROM pgsolo.lease WHERE state = 'waiting'", "t");
  Process& newer = line_up("v3", wait + Words{"--latest"});
  stage.release_all();
  EXPECT_TRUE(silent(newer.wait()));
  EXPECT_TRUE(exits(old.end_with(SIGCONT), 75, "replaced"));
}

}  // namespace
}  // namespace pgsolo::test
