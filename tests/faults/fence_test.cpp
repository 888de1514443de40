#include "faults/scene.hpp"

namespace pgsolo::test {
namespace {

class Fence : public Scene {
 protected:
  [[nodiscard]] std::string fence() const {
    return fmt::format("SELECT pgsolo.fence('t', {})", stage.await_start("holder").token);
  }

  /// The SQLSTATE that a statement raises, or nothing.
  static std::string raised(Client& client, const std::string& sql) {
    try {
      client(sql);
      return "";
    } catch (const pg::SqlError& error) {
      return error.state();
    }
  }

  Client application{db.url()};
};

TEST_F(Fence, PassesOnlyTheLiveRunsToken) {
  Process& holder = start_holder();
  EXPECT_NO_THROW(application(fence()));
  const std::int64_t token = stage.await_start("holder").token;
  for (const std::string& arguments :
       {fmt::format("'t', {}", token + 1), fmt::format("'u', {}", token), std::string("'t', NULL"),
        fmt::format("NULL, {}", token)}) {
    EXPECT_EQ(raised(application, fmt::format("SELECT pgsolo.fence({})", arguments)), "55000")
        << arguments;
  }
  stage.release_all();
  holder.wait();
  EXPECT_EQ(raised(application, fence()), "55000");
}

TEST_F(Fence, StallsNoRenewalButHoldsBackTheSuccessorOfAFinishedRun) {
  Process& holder = start_holder();
  Process& waiter = start_waiter();
  application("BEGIN; " + fence());
  expect_holder_carries_on(db);
  stage.release("holder");
  EXPECT_TRUE(silent(holder.wait()));
  waiter.await_output("pgsolo.fence");
  EXPECT_FALSE(stage.saw("start", "waiter"));
  application("COMMIT");
  stage.await_start("waiter");
  EXPECT_EQ(outcomes(), "succeeded");
}

TEST_F(Fence, HoldsBackATakeoverWhichSaysSo) {
  start_holder();
  Process& waiter = start_waiter();
  application("BEGIN; " + fence());
  network.cut();
  waiter.await_output("waiting for a transaction that called pgsolo.fence");
  Client later(db.url());
  EXPECT_EQ(raised(later, fence()), "55000");
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--", "true"}), 75, "pgsolo.fence"));
  EXPECT_FALSE(stage.saw("start", "waiter"));
  application("ROLLBACK");
  stage.await_start("waiter");
}

TEST_F(Fence, IsNotFooledByAnOldSnapshot) {
  start_holder();
  start_waiter();
  Client early(db.url());
  for (Client* each : {&application, &early})
    (*each)("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
  db.await_sql("SELECT renewals > 2 FROM pgsolo.lease WHERE state = 'running'", "t");
  EXPECT_NO_THROW(early(fence() + "; COMMIT"));
  stage.release("holder");
  stage.await_start("waiter");
  EXPECT_EQ(raised(application, fence()), "40001");
}

TEST_F(Fence, OfOneSlotDoesNotHoldUpAnother) {
  start_holder({"slots=2"}, {"--slots", "2"});
  application("BEGIN; " + fence());
  EXPECT_TRUE(silent(pgsolo({"run", "t", "--slots", "2", "--", "true"})));
}

TEST_F(Fence, AcceptsTheNewTokenOfAJoinedRunForEachOfItsTasks) {
  const auto fence_of = [](const std::string& task, std::int64_t token) {
    return fmt::format("SELECT pgsolo.fence('{}', {})", task, token);
  };
  write_text(stage / "script",
             fmt::format(R"(echo $PGSOLO_TOKEN >{0}; pgsolo run u -- printenv PGSOLO_TOKEN
                            pgsolo run t --also u $1 -- sh -c 'pgsolo run t -- printenv PGSOLO_TOKEN; exec "$@"' sh {1})",
                         stage / "outer", join(stage.probe("$2"), " ").substr(3)));
  for (const std::string options : {"-q", "--once=k"}) {
    Process& outer = start({"run", "t", "--", "sh", stage / "script", options, options});
    const std::int64_t inner = stage.await_start(options).token;
    const std::int64_t outer_token = std::stoll(read_text(stage / "outer"));
    const Words shown = lines_of(outer.out());
    EXPECT_GT(inner, std::stoll(shown.at(0)));
    EXPECT_EQ(std::stoll(shown.at(1)), outer_token);
    EXPECT_NO_THROW(application(fence_of("u", inner) + "; " + fence_of("t", outer_token)));
    EXPECT_EQ(json_size(pgsolo({"status", "t", "--json"}).out, "/0/holders"), 1);

    application("BEGIN; " + fence_of("t", inner));
    stage.release(options);
    EXPECT_TRUE(exits(outer.wait(), 0));
    EXPECT_TRUE(exits(pgsolo({"run", "t", "--", "true"}), 75, "pgsolo.fence"));
    application("COMMIT");
    EXPECT_EQ(raised(application, fence_of("t", inner)), "55000");
  }
  EXPECT_EQ(db.sql("SELECT count(*) FROM pgsolo.run WHERE task = 't'"), "2");
}

TEST_F(Fence, RefusesANestedRunsTokenForATaskWhoseHolderHasGone) {
  hold("holder", {"run", "t", "--", program, "run", "u", "--also", "t"});
  EXPECT_NO_THROW(application(fence()));
  db.sql("UPDATE pgsolo.lease SET state = 'ended' WHERE task = 't'");
  EXPECT_EQ(raised(application, fence()), "55000");
}

}  // namespace
}  // namespace pgsolo::test
