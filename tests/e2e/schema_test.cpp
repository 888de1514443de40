#include "store/schema.hpp"

#include "pg/sql.hpp"
#include "store/sql.hpp"
#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

using Schema = EndToEnd;

TEST_F(Schema, TwentyFirstRunsAtOnceAllSucceed) {
  // They all find no schema, and then meet at the lock that guards its creation.
  std::optional<Client> gate(db.url());
  (*gate)("SELECT pg_advisory_lock(1885827951, 27759)");
  std::vector<Process*> runs;
  runs.reserve(20);
  for (int i = 0; i < 20; ++i)
    runs.push_back(&start({"run", fmt::format("task{}", i), "--", "true"}));
  db.await_sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted", "20");
  gate.reset();
  for (Process* run : runs) EXPECT_TRUE(silent(run->wait()));
  EXPECT_EQ(db.sql("SELECT version FROM pgsolo.schema_version"), "1");
}

TEST_F(Schema, AMissingPrivilegeNamesTheCommandThatFixesIt) {
  db.sql("CREATE ROLE \"Odd role\" LOGIN");
  const Words run{"run", "t", "--once", "k", "--wait", "-d", db.url("Odd%20role"), "--", "true"};
  EXPECT_TRUE(exits(pgsolo(run), 78, "pgsolo init --grant 'Odd role'"));
  EXPECT_TRUE(silent(pgsolo({"init"})));
  EXPECT_TRUE(exits(pgsolo(run), 78, "pgsolo init --grant 'Odd role'"));
  EXPECT_TRUE(silent(pgsolo({"init", "--grant", "Odd role"})));
  EXPECT_TRUE(silent(pgsolo(run)));
  EXPECT_TRUE(exits(pgsolo({"init", "--grant", "nobody"}), 64, "there is no role 'nobody'"));
  db.sql("CREATE ROLE third");
  EXPECT_TRUE(
      exits(pgsolo({"init", "--grant", "third", "-d", db.url("Odd%20role")}), 78, "may not grant"));
}

TEST_F(Schema, ThePrintedSqlNeedsNoDatabaseAndCanBeRunTwice) {
  db.sql("CREATE ROLE runner LOGIN");
  const Exit script = offline({"init", "--print-sql", "--grant", "runner"});
  db.sql(script.out);
  db.sql(script.out);
  EXPECT_TRUE(silent(pgsolo({"run", "t", "-d", db.url("runner"), "--", "true"})));
}

TEST_F(Schema, AnEmptySchemaThatTheRoleOwnsIsEnough) {
  db.sql("CREATE ROLE runner LOGIN; CREATE SCHEMA pgsolo AUTHORIZATION runner");
  EXPECT_TRUE(silent(pgsolo({"run", "t", "-d", db.url("runner"), "--", "true"})));
}

TEST_F(Schema, ANewerOneIsRefused) {
  pgsolo({"init"});
  db.sql("UPDATE pgsolo.schema_version SET version = version + 1");
  for (const Words& command : {Words{"run", "t", "--wait", "--", "true"}, Words{"init"},
                               Words{"status"}, Words{"enqueue", "q", "a"}}) {
    EXPECT_TRUE(exits(pgsolo(command), 78, "upgrade pgsolo"));
  }
}

TEST_F(Schema, AMigrationKeepsTheDataAndIsAllOrNothing) {
  pgsolo({"run", "t", "--once", "k", "--", "true"});
  Reporter quiet;
  pg::Session session(pg::Target(db.url()), {}, quiet);
  session.connect();
  store::Migrations steps = store::migrations();
  steps.emplace_back("ALTER TABLE pgsolo.once ADD COLUMN later integer DEFAULT 7;");
  steps.emplace_back("PERFORM 1 / 0;");
  EXPECT_THROW(store::ensure_schema(session, steps), pg::SqlError);
  EXPECT_EQ(store::schema_version(session), std::ssize(store::migrations()));

  steps.back() = "UPDATE pgsolo.once SET later = later + 1;";
  store::ensure_schema(session, steps);
  session.transact({pg::utility(store::schema_sql(steps))});
  EXPECT_EQ(store::schema_version(session), std::ssize(steps));
  EXPECT_EQ(db.sql("SELECT key, done, later FROM pgsolo.once"), "k|t|8");
}

TEST_F(Schema, ADumpRestoresWithItsKeysAndItems) {
  pgsolo({"run", "t", "--once", "k", "--", "true"});
  pgsolo({"enqueue", "q", "item"});
  const Postgres other;
  EXPECT_TRUE(exits(shell(fmt::format("set -o pipefail; pg_dump {} | psql -v ON_ERROR_STOP=1 {}",
                                      db.url(), other.url())),
                    0));
  EXPECT_TRUE(silent(pgsolo({"run", "t", "--once", "k", "-d", other.url(), "--", "false"})));
  EXPECT_EQ(pgsolo({"work", "q", "--drain", "-d", other.url(), "-c", "echo $PGSOLO_ITEM"}).out,
            "item\n");
}

TEST_F(Schema, FitsEveryStatement) {
  pgsolo({"init"});
  Client client(db.url());
  pg::Statements statements;
  std::vector<pg::Statement> all(store::sql::all.begin(), store::sql::all.end());
  all.insert(all.end(), pg::sql::all.begin(), pg::sql::all.end());
  for (const pg::Statement& statement : all) {
    EXPECT_NO_THROW(client(statements.prepare(statement))) << statement.text;
  }
  std::size_t files = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(SOURCE_DIR "/src")) {
    if (file.path().parent_path().filename() != "sql") continue;
    ++files;
    EXPECT_TRUE(read_text(file).starts_with("-- ")) << file << " doesn't start with its reason";
  }
  EXPECT_EQ(client("SELECT count(*) FROM pg_prepared_statements"), std::to_string(files));
}

}  // namespace
}  // namespace pgsolo::test
