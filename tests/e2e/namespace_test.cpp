#include <csignal>

#include "pgsolo/lock.hpp"
#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

using Namespaces = EndToEnd;

TEST_F(Namespaces, KeepTasksApartAndArePlainPrefixes) {
  const Words migrate{
      "run",    "migrate",
      "--once", "v42",
      "--also", "db",
      "-c",     "echo $PGSOLO_TASK; pgsolo run $PGSOLO_TASK -- pgsolo run inner -- true"};
  EXPECT_EQ(pgsolo(migrate, {"PGSOLO_NAMESPACE=staging"}).out, "staging/migrate\n");
  EXPECT_EQ(pgsolo(Words{"--namespace", "prod"} + migrate).out, "prod/migrate\n");
  EXPECT_TRUE(silent(pgsolo({"run", "prod/migrate", "--once", "v42", "--", "false"})));
  EXPECT_EQ(
      db.sql("SELECT string_agg(name, ' ' ORDER BY name) FROM pgsolo.task WHERE name LIKE 'p%'"),
      "prod/db prod/inner prod/migrate");
  EXPECT_EQ(offline({"key", "t"}, {"PGSOLO_NAMESPACE=prod"}).out, offline({"key", "prod/t"}).out);

  const std::optional<Lock> lock = Lock::try_acquire(db.url(), "t", {.name_space = "prod"});
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--namespace", "prod/", "--", "true"}), 75));
  EXPECT_TRUE(
      silent(pgsolo({"run", "t", "--namespace", "/", "--", "true"}, {"PGSOLO_NAMESPACE=prod"})));
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--namespace", "", "--", "true"}), 64,
                    "is a shell variable unset?"));
  EXPECT_TRUE(exits(pgsolo({"run", std::string(199, 't'), "--namespace", "prod", "--", "true"}), 64,
                    "too long"));
}

TEST_F(Namespaces, ShareOneCrontabAndListOnlyTheirOwn) {
  pretend_jobs_are_old();
  write_text(stage / "crontab", "# pgsolo: catch-up=3000d\n0 0 29 2 * false\n");
  for (const char* name : {"a_", "ab"}) {
    start({"cron", stage / "crontab", "--namespace", name}).await_output("failed with exit 1");
    EXPECT_TRUE(silent(shell(
        fmt::format("export PGSOLO_NAMESPACE={}; pgsolo enqueue q x; pgsolo pause q", name))));
  }
  EXPECT_EQ(db.sql("SELECT count(*) FROM pgsolo.schedule WHERE NOT replaced"), "2");
  for (const Words& command : {Words{"status"}, Words{"history"}, Words{"events"}, Words{"metrics"},
                               Words{"alert", "--one-pass", "--", "cat"}}) {
    const std::string out = pgsolo(command, {"PGSOLO_NAMESPACE=a_"}).out;
    EXPECT_TRUE(contains(out, "a_/") && !contains(out, "ab/")) << out;
  }
  EXPECT_EQ(json_size(pgsolo({"hosts", "--json", "--namespace", "ab"}).out), 1);
  EXPECT_EQ(json_size(pgsolo({"status", "--json"}).out), 4);
  pgsolo({"prune", "--older-than", "0", "--namespace", "a_"});
  EXPECT_EQ(db.sql("SELECT left(task, 3) FROM pgsolo.run UNION ALL SELECT task FROM pgsolo.event "
                   "WHERE kind = 'paused'"),
            "ab/\nab/q");
}

}  // namespace
}  // namespace pgsolo::test
