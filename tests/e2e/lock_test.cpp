#include "os/host.hpp"
#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

using Locking = EndToEnd;

TEST_F(Locking, TheKeyIsTheSameInTheProgramAndInSql) {
  pgsolo({"init"});
  for (const std::string& name :
       Words{"backup", "Backup", "größe 日本", "a\\b\"c", std::string(200, 'x')}) {
    EXPECT_EQ(offline({"key", name}).out,
              db.sql(fmt::format("SELECT pgsolo.lock_key('{}')", name)) + '\n');
  }
}

TEST_F(Locking, TheAdvisoryLockIsHeldOnANamedIdleConnectionUntilTheEnd) {
  Process& run = hold("a", {"run", "backup"});
  EXPECT_EQ(db.sql("SELECT pg_try_advisory_lock(pgsolo.lock_key('backup'))"), "f");
  db.await_sql(
      "SELECT state, xact_start, backend_xmin FROM pg_stat_activity JOIN pg_locks USING (pid) "
      "WHERE locktype = 'advisory' AND application_name LIKE 'pgsolo%backup'",
      "idle||");
  stage.release("a");
  EXPECT_TRUE(silent(run.wait()));
  EXPECT_EQ(advisory_locks(), "0");
}

TEST_F(Locking, BusyIsOneLineThatNamesTheHolder) {
  const Process& holder = hold("a", {"run", "t", "--note", "release 7"});
  const Exit busy = pgsolo({"run", "t", "--", "echo", "ran"});
  EXPECT_TRUE(exits(
      busy, 75,
      fmt::format("{} (pid {}, user {}) for ", os::host_name(), holder.pid(), os::user_name())));
  EXPECT_TRUE(has(busy.err, "release 7"));
  EXPECT_EQ(lines_of(busy.err).size(), 1);
  EXPECT_EQ(busy.out, "");
  EXPECT_TRUE(silent(pgsolo({"run", "other", "--", "true"})));
}

TEST_F(Locking, TheSkipCodeReplacesOnlyBusyAndUsedUp) {
  hold("a", {"run", "t"});
  EXPECT_TRUE(silent(pgsolo({"run", "t", "-E", "0", "--", "false"})));
  EXPECT_TRUE(exits(pgsolo({"run", "t", "-E9", "--", "true"}), 9, "busy"));
  EXPECT_TRUE(exits(pgsolo({"run", "u", "--once=k", "--attempts=1", "-E0", "-c", "exit 75"}), 75));
  EXPECT_TRUE(silent(pgsolo({"run", "u", "--once=k", "--attempts=1", "-E0", "--", "false"})));
}

TEST_F(Locking, AWaitEndsWithTheTaskOrRunsOut) {
  hold("a", {"run", "t"});
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--wait=300ms", "--", "true"}), 75, "gave up after 300ms"));
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--wait=0", "--", "true"}), 75));
  Process& waiter = line_up("b", {"run", "t", "--wait"});
  stage.release_all();
  EXPECT_TRUE(silent(waiter.wait()));
  EXPECT_EQ(stage.names("start"), (Words{"a", "b"}));
  EXPECT_EQ(db.sql("SELECT count(*) FROM pgsolo.lease"), "0");
}

TEST_F(Locking, ASignalEndsAWaitUnlessItWasIgnored) {
  hold("a", {"run", "t"});
  EXPECT_TRUE(exits(line_up("b", {"run", "t", "--wait"}).end_with(SIGTERM), 143));
  EXPECT_EQ(db.sql("SELECT count(*) FROM pgsolo.lease"), "1");

  Launch under_nohup = launch(Words{"run", "t", "--wait"} + stage.probe("c"));
  under_nohup.prepare = [] { ::signal(SIGHUP, SIG_IGN); };
  Process& waiter = spawn(under_nohup);
  db.await_sql("SELECT count(*) FROM pgsolo.lease", "2");
  waiter.signal(SIGHUP);
  waiter.signal(SIGUSR1);
  stage.release_all();
  EXPECT_TRUE(silent(waiter.wait()));
}

TEST_F(Locking, AWaitOutlastsADatabaseThatIsDown) {
  db.crash();
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--wait=200ms", "-E0", "--", "true"}), 69));
  Process& waiter = start({"run", "t", "--wait", "-v", "--", "true"});
  waiter.await_output("waiting for the database");
  db.start();
  EXPECT_TRUE(exits(waiter.wait(), 0));
}

TEST_F(Locking, TokensGrowEvenIfTheDatabasesClockIsBehind) {
  const auto token = [this] {
    return std::stoll(pgsolo({"run", "t", "-c", "echo $PGSOLO_TOKEN"}).out);
  };
  const std::int64_t first = token();
  EXPECT_GT(token(), first);
  db.sql("UPDATE pgsolo.task SET token = 9000000000000000");
  EXPECT_EQ(token(), 9000000000000001);
}

TEST_F(Locking, DeadlocksAndSerializationFailuresAreRetriedWhole) {
  pgsolo({"init"});
  db.sql(R"(CREATE SEQUENCE tries; GRANT USAGE ON tries TO app;
            CREATE FUNCTION clash() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
              CASE nextval('tries') % 3 WHEN 1 THEN RAISE deadlock_detected; WHEN 2 THEN RAISE serialization_failure; ELSE RETURN NULL; END CASE;
            END $$;
            CREATE TRIGGER clash AFTER INSERT OR DELETE ON pgsolo.lease FOR EACH ROW EXECUTE FUNCTION clash())");
  EXPECT_TRUE(silent(pgsolo({"run", "t", "--once", "k", "--", "true"})));
  EXPECT_EQ(db.sql("SELECT last_value, attempts, done FROM tries, pgsolo.once"), "6|1|t");
  EXPECT_EQ(outcomes(), "succeeded");
}

TEST_F(Locking, TheRolesOwnSettingsDoNoHarm) {
  for (const char* setting :
       {"default_transaction_isolation = serializable", "statement_timeout = 200",
        "idle_session_timeout = 500", "lock_timeout = 1", "datestyle = 'German'",
        "search_path = ''", "standard_conforming_strings = off", "client_min_messages = debug1"}) {
    db.sql(fmt::format("ALTER ROLE app SET {}", setting));
  }
  const std::string ask =
      "psql -Atc \"SELECT pid FROM pg_locks WHERE locktype = 'advisory'\" " + db.url("admin");
  const Exit exit =
      pgsolo({"run", "a\\'b", "--per", "day", "-c", fmt::format("{}; sleep 1; {}", ask, ask)});
  EXPECT_TRUE(exits(exit, 0));
  EXPECT_EQ(lines_of(exit.out).at(0), lines_of(exit.out).at(1));
}

TEST_F(Locking, NamesKeysAndNotesStayText) {
  const std::string name = "x'); DROP SCHEMA pgsolo; -- {key} {} %s %n $1 \\";
  hold("a", {"run", name, "--once", "[a,b]'{}", "--note", "{0} %v \033[2J\n\"", "--also", "[c,d]"},
       {"lock=t"});
  EXPECT_EQ(
      db.sql("SELECT name, once FROM pgsolo.lease JOIN pgsolo.task USING (key) ORDER BY name"),
      fmt::format("[c,d]|\n{}|[a,b]'{{}}", name));
  const Exit text = pgsolo({"run", name, "--", "true"});
  EXPECT_TRUE(exits(text, 75, name));
  EXPECT_TRUE(has(text.err, "{0} %v \\x1b[2J\\x0a\""));
  const Exit json = pgsolo({"run", name, "--log-format", "json", "--", "true"});
  EXPECT_TRUE(has(json_at(json.err, "/message"), name));
  EXPECT_EQ(json_at(json.err, "/level"), "info");
}

}  // namespace
}  // namespace pgsolo::test
