// Shared and counted locks, several tasks, nesting, other people's keys, and poolers.
#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

using Modes = EndToEnd;

TEST_F(Modes, SharedRunsGoSideBySideWithoutStarvingAnExclusiveOne) {
  for (const char* name : {"s1", "s2"}) hold(name, {"run", "t", "--shared"}, {"shared"});
  EXPECT_EQ(
      db.sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ShareLock'"),
      "2");
  line_up("x", {"run", "t", "--wait"});
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--shared", "--", "true"}), 75));
  for (const char* name : {"s3", "s4"})
    line_up(name, {"run", "t", "--shared", "--wait"}, {"shared"});
  for (const char* name : {"s1", "s2", "x"}) stage.release(name);
  stage.await_starts(5);
  EXPECT_EQ(stage.names("start").at(2), "x");
}

TEST_F(Modes, SharedRunsDoNotRunOneKeyTwice) {
  hold("a", {"run", "t", "--shared", "--once", "k"}, {"shared"});
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--shared", "--once", "k", "--", "true"}), 75));
  EXPECT_TRUE(silent(pgsolo({"run", "t", "--shared", "--once", "other", "--", "true"})));
}

TEST_F(Modes, SlotsAdmitThatManyAndRefuseAnotherNumber) {
  const Words run{"run", "t", "--slots", "2"};
  for (const char* name : {"a", "b"}) hold(name, run, {"slots=2"});
  EXPECT_TRUE(exits(pgsolo(run + Words{"--", "true"}), 75));
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--slots", "3", "--wait", "--", "true"}), 78, "--slots 2"));
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--", "true"}), 75));
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--shared", "--", "true"}), 75));
  line_up("c", run + Words{"--wait"}, {"slots=2"});
  stage.release("b");
  stage.await_start("c");
}

TEST_F(Modes, RacersForFreeSlotsAreNotToldBusy) {
  pgsolo({"init"});
  for (int i = 0; i < 8; ++i)
    start(Words{"run", "t", "--slots", "8"} + stage.probe("racer", {"slots=8"}));
  stage.await_starts(8);
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--slots", "8", "--", "true"}), 75));
}

TEST_F(Modes, AlsoTakesAllOrNoneAndHoldsNothingWhileWaiting) {
  hold("a", {"run", "a"});
  EXPECT_TRUE(exits(pgsolo({"run", "b", "--also", "a", "--", "true"}), 75, "task 'a' is busy"));
  line_up("both", {"run", "b", "--also", "a", "--also", "b", "--wait"}, {"lock=a", "lock=b"});
  EXPECT_EQ(advisory_locks(), "1");
  hold("b", {"run", "b"});
  stage.release("a");
  db.await_sql("SELECT count(*) FROM pgsolo.run", "1");
  // It has been overtaken once, which is enough.
  EXPECT_TRUE(exits(pgsolo({"run", "a", "--", "true"}), 75));
  stage.release("b");
  stage.await_start("both");
  EXPECT_EQ(advisory_locks(), "2");
}

TEST_F(Modes, TasksNamedInOppositeOrdersNeverDeadlock) {
  const std::array<Words, 4> orders{{{"a", "b"}, {"b", "a"}, {"b", "c"}, {"c", "a"}}};
  std::vector<Process*> runs;
  for (std::size_t i = 0; i < 24; ++i) {
    const Words& order = orders.at(i % orders.size());
    runs.push_back(&start(Words{"run", order[0], "--also", order[1], "--wait"} +
                          stage.probe("p", {"for=10", "lock=" + order[0], "lock=" + order[1]})));
  }
  for (Process* run : runs) EXPECT_TRUE(silent(run->wait()));
}

TEST_F(Modes, ANestedRunJoinsTheEnclosingOne) {
  const Exit exit = shell(
      "pgsolo run t -c 'echo $PGSOLO_TOKEN; pgsolo run u -- pgsolo run t --wait -c \"echo "
      "\\$PGSOLO_TOKEN; exit 7\"'");
  EXPECT_TRUE(exits(exit, 7));
  EXPECT_EQ(lines_of(exit.out).at(0), lines_of(exit.out).at(1));
  EXPECT_EQ(db.sql("SELECT count(*) FROM pgsolo.run WHERE task = 't'"), "1");
}

TEST_F(Modes, ANestedRunKeepsItsOwnKeyTimeoutAndFurtherTasks) {
  write_text(stage / "steps", R"(
      for try in 1 2; do pgsolo run t --once step -- echo step; done
      pgsolo run t --timeout 100ms -q -- sleep 100; echo $?
      pgsolo run t --also u -- env -u PGSOLO_RUNS pgsolo run u -q -- true; echo $?
      pgsolo run t --shared -- echo shared)");
  EXPECT_EQ(shell("pgsolo run t -- sh steps").out, "step\n124\n75\nshared\n");
}

TEST_F(Modes, CopiedVariablesJoinNothing) {
  const std::string ended = pgsolo({"run", "t", "-c", "printf %s $PGSOLO_RUNS"}).out;
  hold("a", {"run", "t"});
  for (const std::string& id : {ended, db.sql("SELECT id FROM pgsolo.lease")}) {
    EXPECT_TRUE(
        exits(pgsolo({"run", "t", "--", "true"}, {"PGSOLO_RUNS=" + id, "PGSOLO_TASK=t"}), 75));
  }
}

TEST_F(Modes, ExclusiveInsideSharedIsAnError) {
  EXPECT_TRUE(exits(shell("pgsolo run t --shared -- pgsolo run t --wait -- true"), 64,
                    "would wait for itself"));
  EXPECT_TRUE(exits(shell("pgsolo run t --slots 2 -- pgsolo run t --wait -- true"), 64,
                    "would wait for itself"));
  EXPECT_TRUE(silent(shell("pgsolo run t --slots 1 -- pgsolo run t --slots 1 -- true")));
}

TEST_F(Modes, AnApplicationsKeyExcludesBothWays) {
  const std::vector<std::pair<std::string, std::string>> keys{
      {"42", "42"},
      {"-9223372036854775808", "'-9223372036854775808'::int8"},
      {"-5,-2147483648", "-5, '-2147483648'::int4"},
      {"hashtext", "hashtext('t')"}};
  for (const auto& [option, arguments] : keys) {
    Client application(db.url() + "?application_name=billing");
    application(fmt::format("SELECT pg_advisory_lock({})", arguments));
    EXPECT_TRUE(exits(pgsolo({"run", "t", "--lock-key", option, "--", "true"}), 75,
                      fmt::format("application billing (database pid {}, user app)",
                                  application("SELECT pg_backend_pid()"))));
    Process& run = line_up(option, {"run", "t", "--lock-key", option, "--wait"});
    application("SELECT pg_advisory_unlock_all()");
    stage.await_start(option);
    EXPECT_EQ(application(fmt::format("SELECT pg_try_advisory_lock({})", arguments)), "f");
    stage.release(option);
    EXPECT_TRUE(silent(run.wait()));
  }
}

TEST_F(Modes, TwoNamesWithOneKeyExcludeEachOtherEvenWithoutTheLock) {
  Process& holder = hold("a", {"run", "a", "--lock-key", "7"});
  holder.signal(SIGSTOP);
  terminate_backends();
  db.await_sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'", "0");
  EXPECT_TRUE(exits(pgsolo({"run", "b", "--lock-key", "7", "--", "true"}), 75,
                    fmt::format("pid {}", holder.pid())));
  EXPECT_TRUE(exits(pgsolo({"run", "a", "--", "true"}), 75));
  EXPECT_TRUE(silent(pgsolo({"run", "b", "--lock-key", "0,7", "--", "true"})));
}

TEST_F(Modes, TwentyPooledTasksRunThroughAPoolOfTwoAndLeaveNothing) {
  const PgBouncer pooler(db, "transaction", 2);
  std::vector<Process*> runs;
  runs.reserve(21);
  const Words pooled{"--pooled", "-d",           pooler.url(),  "--lease",
                     "5",        "--unless-sql", "SELECT false"};
  for (int i = 0; i < 20; ++i)
    runs.push_back(&start(Words{"run", fmt::format("t{}", i)} + pooled + stage.probe("p")));
  stage.await_starts(20);
  runs.push_back(&line_up("waiter", Words{"run", "t0", "--wait"} + pooled));
  db.await_sql("SELECT min(renewals) >= 2 FROM pgsolo.lease WHERE state = 'running'", "t");
  stage.release_all();
  for (Process* run : runs) EXPECT_TRUE(silent(run->wait()));
  EXPECT_TRUE(exits(pgsolo({"doctor", "--pooled", "-d", pooler.url()}), 0));

  EXPECT_EQ(advisory_locks(), "0");
  std::array<Client, 2> backends{Client(pooler.url()), Client(pooler.url())};
  for (Client& backend : backends) {
    EXPECT_EQ(backend("BEGIN; SELECT name FROM pg_settings WHERE source = 'session' AND name !~* "
                      "'application_name|encoding' "
                      "UNION ALL SELECT name FROM pg_prepared_statements UNION ALL SELECT "
                      "pg_listening_channels()"),
              "");
  }
}

TEST_F(Modes, PooledAndDirectLaunchersAndApplicationsExcludeEachOther) {
  const PgBouncer pooler(db, "statement", 2);
  const Words pooled{"--pooled", "-d", pooler.url()};
  hold("direct", {"run", "a"});
  hold("pooled", Words{"run", "b"} + pooled);
  Client application(db.url());
  application("SELECT pg_advisory_lock(pgsolo.lock_key('c'))");
  EXPECT_TRUE(exits(pgsolo(Words{"run", "a", "-c", "true"} + pooled), 75));
  EXPECT_TRUE(exits(pgsolo({"run", "b", "-c", "true"}), 75));
  EXPECT_TRUE(exits(pgsolo(Words{"run", "c", "-c", "true"} + pooled), 75, "application"));
}

/// Each subset of the options, under each way of sharing, and nested in itself.
class Combinations : public EndToEnd, public testing::WithParamInterface<std::string> {
 protected:
  void check(const std::string& task, const Words& options) {
    SCOPED_TRACE(join(options, " "));
    const Words run = Words{"run", task} + options;
    const bool sharing = GetParam() != "exclusive";
    if (contains(options, "--pooled") && contains(options, "--lock-key=9")) {
      EXPECT_TRUE(exits(pgsolo(run + Words{"-c", "true"}), 64, "--pooled"));
      return;
    }
    const Words words = sharing ? Words{"shared"} : Words{};
    Process& first = hold(task, run, words);
    if (contains(options, "--also=extra")) {
      EXPECT_TRUE(exits(pgsolo({"run", "extra", "-c", "true"}), 75));
    }
    Process& next = sharing ? hold(task + "-next", run, words) : line_up(task + "-next", run);
    Process& last = line_up(task + "-last", {"run", task, "--wait"});
    for (const char* suffix : {"", "-next", "-last"}) stage.release(task + suffix);
    for (Process* process : {&first, &next, &last}) EXPECT_TRUE(silent(process->wait()));
    EXPECT_EQ(stage.names("start").back(), task + "-last");
    EXPECT_TRUE(silent(pgsolo(run + Words{"--", program} + run + Words{"--", "true"})));
  }
};

TEST_P(Combinations, WorkOrAreRefusedWithTheReason) {
  const Words all{"--latest", "--also=extra", "--lock-key=9", "--pooled"};
  for (unsigned subset = 0; subset < 1U << all.size(); ++subset) {
    Words options{"--wait"};
    if (GetParam() != "exclusive")
      options.emplace_back(GetParam() == "shared" ? "--shared" : "--slots=2");
    for (std::size_t i = 0; i < all.size(); ++i) {
      if ((subset >> i & 1U) != 0) options.push_back(all[i]);
    }
    check(fmt::format("t{}", subset), options);
  }
}

INSTANTIATE_TEST_SUITE_P(Under, Combinations, testing::Values("exclusive", "shared", "slots"),
                         [](const auto& each) { return each.param; });

TEST_F(Modes, ANestedRunThatIsStoppedFromAboveGetsOneTermAndIsNotDone) {
  // It counts its TERMs for a while after the first, and then claims success.
  write_text(stage / "job", R"(
      $SIG{TERM} = sub { $terms++ };
      $| = 1;
      print "ready\n";
      select(undef, undef, undef, 0.01) until $terms;
      select(undef, undef, undef, 0.01) for 1 .. 40;
      print "$terms\n")");
  int round = 0;
  for (const Words& between : {Words{}, Words{program, "run", "middle", "--"}}) {
    for (const char* inner : {"outer", "other"}) {
      const Words nested{"run", inner, "--once", std::to_string(++round), "--"};
      Process& outer = start(Words{"run", "outer", "--"} + between + Words{program} + nested +
                             Words{"perl", stage / "job"});
      outer.await_output("ready");
      pgsolo({"stop", "outer"});
      EXPECT_TRUE(exits(outer.wait(), 76, "the command was stopped"));
      EXPECT_EQ(outer.out(), "ready\n1\n") << round;
      EXPECT_EQ(pgsolo(nested + Words{"echo", "again"}).out, "again\n") << round;
    }
  }
}

TEST_F(Modes, ANestedRunThatIsLeftOverIsStoppedAndIsNotDone) {
  const std::string inner = join(Words{"pgsolo run u --once k"} + stage.probe("inner"), " ");
  write_text(stage / "script", inner + " & until test -s events; do sleep 0.01; done");
  EXPECT_TRUE(exits(shell("pgsolo run t -- sh script"), 0, "the run that encloses it"));
  EXPECT_EQ(db.sql("SELECT outcome, done FROM pgsolo.run JOIN pgsolo.once USING (task)"),
            "stopped|f");
}

TEST_F(Modes, ATermThatIsOnlyPassedOnLeavesANestedRunItsSuccess) {
  Process& outer = hold("inner", {"run", "t", "--", program, "run", "u", "--once", "k"});
  EXPECT_TRUE(silent(outer.end_with(SIGTERM)));
  EXPECT_EQ(db.sql("SELECT done FROM pgsolo.once"), "t");
}

TEST_F(Modes, AJoinedRunsKeyExcludesOtherRunsOfThatKeyAndNothingElse) {
  for (const Words& mode : {Words{"--shared"}, Words{"--slots", "2"}}) {
    const std::string task = mode.front().substr(2);
    const Words run = Words{"run", task} + mode;
    const Words joined = run + Words{"--", program} + run;
    Process& outer = hold(task, joined + Words{"--once", "k"});
    EXPECT_TRUE(exits(pgsolo(run + Words{"--once", "k", "--", "true"}), 75));
    EXPECT_TRUE(exits(pgsolo(joined + Words{"--once", "k", "--", "true"}), 75));
    EXPECT_TRUE(silent(pgsolo(joined + Words{"--once", "other", "--", "true"})));
    EXPECT_EQ(json_size(pgsolo({"status", task, "--json"}).out, "/0/holders"), 1);
    Process& waiter = line_up("never", run + Words{"--once", "k", "--wait"});
    stage.release(task);
    EXPECT_TRUE(silent(outer.wait()));
    EXPECT_TRUE(silent(waiter.wait()));
  }
  EXPECT_FALSE(stage.saw("start", "never"));
  // Only the outer runs count.
  EXPECT_EQ(
      db.sql(
          "SELECT sum(succeeded), sum(failed), (SELECT count(*) FROM pgsolo.run) FROM pgsolo.task"),
      "4|2|6");
}

TEST_F(Modes, AKeyThatIsRunningKeepsOutAJoinedRunUnlessThatIsInsideIt) {
  const Words run{"run", "t", "--shared"};
  const Words once{"--once", "k", "--"};
  hold("a", run + Words{"--once", "k"}, {"shared"});
  EXPECT_TRUE(exits(pgsolo(run + Words{"--", program} + run + once + Words{"true"}), 75));
  EXPECT_EQ(shell("p='pgsolo run u --once k --'; $p $p $p echo ran").out, "ran\n");
}

TEST_F(Modes, StepsOfOneRunTakeTurnsAtAKeyEvenIfOneIsKilled) {
  const std::string step = join(Words{"pgsolo run t --once k --wait"} + stage.probe("step"), " ");
  write_text(stage / "script", fmt::format("{0} & {0} & {0} & wait", step));
  Process& outer = start({"run", "t", "--", "sh", stage / "script"});
  stage.await_starts(1);
  ::kill(std::stoi(db.sql("SELECT pid FROM pgsolo.lease WHERE once = 'k'")), SIGKILL);
  stage.await_starts(2);
  stage.release_all();
  EXPECT_TRUE(exits(outer.wait(), 0));
  EXPECT_EQ(db.sql("SELECT attempts, done FROM pgsolo.once"), "2|t");
}

TEST_F(Modes, AJoinedRunsKeyIsLeasedForAsLongAsTheEnclosingRunsTask) {
  hold("a", {"run", "t", "--lease", "5m", "--", program, "run", "t", "--once", "k"});
  EXPECT_EQ(db.sql("SELECT length_us / 1000000 FROM pgsolo.lease WHERE once = 'k'"), "300");
}

TEST_F(Modes, HoldingATaskIsNotRunningIt) {
  pgsolo({"run", "web", "--", "false"});
  Process& both = hold("both", {"run", "api", "--also", "web"});
  EXPECT_EQ(json_at(pgsolo({"status", "web", "--json"}).out, "/0/holders/0/pid"),
            std::to_string(both.pid()));
  EXPECT_TRUE(
      exits(pgsolo({"run", "other", "--also", "web", "--", "true"}), 75, "task 'web' is busy"));
  stage.release("both");
  both.wait();
  hold("killed", {"run", "api", "--also", "web"}).end_with(SIGKILL);
  db.await_sql("SELECT string_agg(task || ' ' || outcome, ', ' ORDER BY token) FROM pgsolo.run",
               "web failed, api succeeded, api lost");
  EXPECT_TRUE(exits(pgsolo({"status", "web", "--max-age", "1h"}), 1, "never succeeded"));
}

}  // namespace
}  // namespace pgsolo::test
