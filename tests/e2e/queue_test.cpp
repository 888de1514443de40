#include <set>

#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

class Queue : public EndToEnd {
 protected:
  Queue() { pgsolo({"init"}); }

  /// Drains the queue, and returns the items that were run.
  [[nodiscard]] std::string drain() const {
    return pgsolo({"work", "q", "--drain", "--", "printenv", "PGSOLO_ITEM"}).out;
  }

  [[nodiscard]] Exit enqueue_lines(const std::string& text) const {
    Launch enqueue = launch({"enqueue", "q", "-"});
    enqueue.input = text;
    return execute(enqueue);
  }

  [[nodiscard]] std::string count(const std::string& state) const {
    return json_at(pgsolo({"status", "q", "--json"}).out, "/0/queue/" + state);
  }

  Client application{db.url()};
};

TEST_F(Queue, RunsEachItemOnceOldestFirstAndKeepsNoRowForIt) {
  EXPECT_TRUE(silent(pgsolo({"enqueue", "q", "b", "$(touch x); '\"\\", "b", "--", "-a", "NULL"})));
  pgsolo({"enqueue", "q", "b"});
  for (int i = 0; i < 3; ++i) application("SELECT pgsolo.enqueue('q', 'b')");
  EXPECT_EQ(count("waiting"), "4");
  EXPECT_EQ(db.sql("SELECT count(*) FROM pgsolo.request"), "5");
  EXPECT_EQ(drain(), "b\n$(touch x); '\"\\\n-a\nNULL\n");
  EXPECT_EQ(json_at(pgsolo({"history", "q", "--json"}).out, "/3/item"), "b");
  EXPECT_EQ(
      db.sql("SELECT (SELECT count(*) FROM pgsolo.request), (SELECT count(*) FROM pgsolo.task)"),
      "0|1");
}

TEST_F(Queue, ReadsAListAsItWasSavedOrEnqueuesNothing) {
  EXPECT_TRUE(exits(enqueue_lines("fine\n\nbad\001item\n"), 64, "line 3"));
  EXPECT_TRUE(exits(enqueue_lines("fine\n" + std::string(201, 'x')), 64, "line 2"));
  EXPECT_TRUE(silent(enqueue_lines("\xEF\xBB\xBFone\r\n\r\n  \r\ntwo words \r\nthree")));
  for (const char* item : {"''", "NULL", "E'a\\n'", "U&'\\009B'", "repeat('é', 101)"}) {
    EXPECT_THROW(application(fmt::format("SELECT pgsolo.enqueue('q', {})", item)), pg::SqlError)
        << item;
  }
  application("SELECT pgsolo.enqueue('q', 'é ¡日')");
  EXPECT_EQ(drain(), "one\ntwo words\nthree\né ¡日\n");
}

TEST_F(Queue, AnItemAskedForWhileItRunsRunsOnceMoreAfterwards) {
  pgsolo({"enqueue", "q", "a"});
  Process& workers = hold("w", {"work", "q", "--jobs", "3", "--drain"});
  for (int i = 0; i < 3; ++i) pgsolo({"enqueue", "q", "a"});
  pgsolo({"enqueue", "q", "b"});
  stage.await_starts(2);
  stage.release_all();
  EXPECT_TRUE(silent(workers.wait()));
  EXPECT_EQ(db.sql("SELECT string_agg(item, ' ' ORDER BY token) FROM pgsolo.run"), "a b a");
}

TEST_F(Queue, ARequestFollowsItsTransactionAndStallsNobody) {
  EXPECT_EQ(application("BEGIN; SELECT pgsolo.enqueue('q', 'undone')"), "t");
  application("ROLLBACK");
  for (int i = 0; i < 2; ++i) application("SELECT pgsolo.enqueue('q', 'a')");
  EXPECT_EQ(application("BEGIN; SELECT pgsolo.enqueue('q', 'new'), pgsolo.enqueue('q', 'a')"),
            "t|f");
  EXPECT_TRUE(silent(pgsolo({"enqueue", "q", "new"})));
  Process& worker = start({"work", "q", "--", "printenv", "PGSOLO_ITEM"});
  worker.await_output("a\nnew\n");
  // Those runs couldn't see the transaction's work, so it gets its own.
  application("COMMIT");
  worker.await_output("a\nnew\na\nnew\n");
  EXPECT_EQ(worker.end_with(SIGTERM).out, "a\nnew\na\nnew\n");
}

TEST_F(Queue, AnIdleWorkerListensForWhatEnqueueNotifies) {
  pgsolo({"pause", "q", "--new"});
  start({"work", "q", "--", "true"}).await_output("is paused");
  const auto last_look = [this] {
    return application(
        "SELECT query_start FROM pg_stat_activity WHERE application_name LIKE 'pgsolo%] q'");
  };
  // By itself, it looks at most twice a second, and would need minutes for this.
  const Instant until = os::now() + forever;
  for (int looks = 0; looks < 400; ++looks) {
    const std::string before = last_look();
    application("SELECT pgsolo.enqueue('q', 'a')");
    await("the worker to look", [&] { return last_look() != before; });
    ASSERT_LT(os::now(), until) << "only " << looks << " looks";
  }
}

TEST_F(Queue, AFailureIsRetriedWithBackoffThenKeptUntilAskedForAgain) {
  pgsolo({"enqueue", "q", "bad", "good"});
  const Words work{"work", "q", "--drain", "-c",
                   "echo $PGSOLO_ITEM $PGSOLO_ATTEMPT; test $PGSOLO_ITEM = good"};
  const Exit first = pgsolo(work);
  EXPECT_TRUE(exits(first, 1, "stays failed"));
  EXPECT_EQ(occurrences(first.out, "bad"), 3);
  EXPECT_EQ(
      db.sql(
          "SELECT max(started_at) - min(started_at) >= '1.5s' FROM pgsolo.run WHERE item = 'bad'"),
      "t");
  EXPECT_TRUE(has(pgsolo({"status"}).out, "failed   bad, "));
  EXPECT_TRUE(has(pgsolo({"metrics"}).out, "pgsolo_queue_items{task=\"q\",state=\"failed\"} 1\n"));
  EXPECT_TRUE(silent(pgsolo(work)));

  pgsolo({"enqueue", "q", "bad"});
  EXPECT_EQ(count("failed"), "0");
  EXPECT_EQ(pgsolo(Words{"--attempts", "1"} + work).out, "bad 1\n");
  pgsolo({"enqueue", "q", "later"});
  pgsolo({"prune", "--older-than", "0"});
  EXPECT_EQ(db.sql("SELECT item FROM pgsolo.request"), "later");
}

TEST_F(Queue, ATimeoutCountsAsAFailureAndAMissingProgramUsesNoAttempt) {
  pgsolo({"enqueue", "q", "a"});
  EXPECT_TRUE(exits(pgsolo({"work", "q", "--jobs", "2", "--", "no-such-program"}), 127));
  EXPECT_TRUE(exits(
      pgsolo({"work", "q", "--drain", "--attempts", "1", "--timeout", "100ms", "--", "sleep", "9"}),
      1, "attempt 1 of 1"));
}

TEST_F(Queue, TheItemOfADeadOrCutOffWorkerRunsElsewhere) {
  Network network(db.port());
  const Words work{"work", "q", "--lease", "2", "--grace", "200ms"};
  pgsolo({"enqueue", "q", "a", "b"});
  Process& killed = hold("killed", work, {"stubborn", "daemon"});
  hold("cut", work + Words{"-d", network.url()}, {"stubborn", "daemon"});
  EXPECT_NO_THROW(
      application(fmt::format("SELECT pgsolo.fence('q', {})", stage.await_start("cut").token)));
  Process& rescuer = start(work + Words{"--drain"} + stage.probe("rescuer", {"for=0"}));
  network.cut();
  killed.end_with(SIGKILL);
  EXPECT_TRUE(silent(rescuer.wait()));
  EXPECT_EQ(outcomes(), "lost lost succeeded succeeded");
}

TEST_F(Queue, TermLetsRunningItemsFinishAndTakesNoMore) {
  pgsolo({"enqueue", "q", "a", "b", "c", "d"});
  Process& one = hold("one", {"work", "q"});
  Process& two = hold("two", {"work", "q", "--jobs", "2"});
  stage.await_starts(3);
  for (Process* worker : {&one, &two}) worker->signal(SIGTERM);
  let_pass(500ms);
  stage.release_all();
  for (Process* worker : {&one, &two}) EXPECT_TRUE(silent(worker->wait()));
  EXPECT_EQ(stage.names("end").size(), 3);
  EXPECT_EQ(drain(), "d\n");
}

TEST_F(Queue, APauseOrAnExclusiveRunHoldsTheWorkersBack) {
  pgsolo({"enqueue", "q", "a"});
  EXPECT_TRUE(silent(pgsolo({"pause", "q"})));
  EXPECT_TRUE(exits(pgsolo({"work", "q", "--drain", "--", "true"}), 75, "paused"));
  Process& worker = start(Words{"work", "q"} + stage.probe("item", {"lock=q"}));
  hold("maintenance", {"run", "q", "--force"});
  pgsolo({"resume", "q"});
  worker.await_output("is busy");
  stage.release("maintenance");
  stage.await_start("item");
  EXPECT_TRUE(exits(pgsolo({"run", "q", "--", "true"}), 75));
}

TEST_F(Queue, ManyWorkersShareItemsAlsoThroughAPooler) {
  const PgBouncer pooler(db, "transaction", 2);
  application("SELECT pgsolo.enqueue('q', n::text) FROM generate_series(1, 300) AS n");
  const Words command{"--drain", "--jobs", "3", "--", "printenv", "PGSOLO_ITEM"};
  Process& pooled = start(Words{"work", "q", "--pooled", "-d", pooler.url()} + command);
  const Exit direct = pgsolo(Words{"work", "q"} + command);
  EXPECT_TRUE(exits(direct, 0));
  EXPECT_TRUE(exits(pooled.wait(), 0));
  const Words items = lines_of(direct.out + pooled.out());
  EXPECT_EQ(items.size(), 300);
  EXPECT_EQ(std::set(items.begin(), items.end()).size(), 300);
}

TEST_F(Queue, OneItemsDaemonIsNotKilledForTheNextOnesTimeout) {
  pgsolo({"enqueue", "q", "daemon", "slow"});
  const std::string script =
      fmt::format("test $PGSOLO_ITEM = slow && exec sleep 9; exec {}",
                  join(stage.probe("d", {"daemon", "leave", "for=0"}), " ").substr(3));
  EXPECT_TRUE(
      exits(pgsolo({"work", "q", "--drain", "--attempts", "1", "--timeout", "2s", "-c", script}), 1,
            "warning [daemon]"));
  EXPECT_TRUE(stage.locked("daemon"));
}

TEST_F(Queue, ALongListKeepsItsOrderAndARoleMayNeedOnlyTheFunction) {
  EXPECT_TRUE(silent(shell("seq 5000 -1 1 | pgsolo enqueue q -")));
  EXPECT_EQ(db.sql("SELECT count(*) FROM (SELECT item, row_number() OVER (ORDER BY due_at, id) AS "
                   "place FROM pgsolo.request) AS r "
                   "WHERE item::int + place = 5001"),
            "5000");
  db.sql(
      "CREATE ROLE web LOGIN; GRANT USAGE ON SCHEMA pgsolo TO web; GRANT SELECT ON "
      "pgsolo.schema_version TO web; "
      "GRANT EXECUTE ON FUNCTION pgsolo.enqueue TO web");
  EXPECT_TRUE(
      exits(pgsolo({"enqueue", "q", "1", "new", "-v", "-d", db.url("web")}), 0, "enqueued 1 item"));
}

TEST_F(Queue, AnItemThatAnOlderReleaseLeftRunningWithNoLeaseRunsAgain) {
  pgsolo({"enqueue", "q", "live"});
  hold("live", {"work", "q"});
  const std::string strand =
      "INSERT INTO pgsolo.request (queue, item, state, attempts, attempts_allowed, last_run) "
      "VALUES ('q', 'x', 'running', 3, 3, 'gone')";
  db.sql(strand);
  Process& drain = start({"work", "q", "--drain", "-c", "echo $PGSOLO_ITEM $PGSOLO_ATTEMPT"});
  drain.await_output("x 3");
  stage.release_all();
  EXPECT_EQ(drain.wait().out, "x 3\n");
  EXPECT_EQ(stage.names("start"), Words{"live"});
}

}  // namespace
}  // namespace pgsolo::test
