#include <pgsolo/lock.hpp>

#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

using Library = EndToEnd;

TEST_F(Library, ALockExcludesLaunchersAndMovesWithItsOwner) {
  std::optional<Lock> lock = Lock::try_acquire(db.url(), "t", {.note = "in process"});
  if (!lock) FAIL();
  EXPECT_TRUE(exits(pgsolo({"run", "t", "--", "true"}), 75, "in process"));
  EXPECT_FALSE(Lock::try_acquire(db.url(), "t"));
  const std::int64_t token = lock->token();
  {
    const Lock moved = std::move(*lock);
    lock.reset();
    EXPECT_TRUE(moved.held());
    EXPECT_NO_THROW(db.sql(fmt::format("SELECT pgsolo.fence('t', {})", token)));
  }
  hold("a", {"run", "t"});
  EXPECT_GT(stage.await_start("a").token, token);
  EXPECT_FALSE(Lock::try_acquire(db.url(), "t"));
}

TEST_F(Library, WaitsUntilItsDeadline) {
  hold("a", {"run", "t"});
  const auto deadline = std::chrono::steady_clock::now() + 200ms;
  EXPECT_FALSE(Lock::try_acquire_until(db.url(), "t", deadline));
  EXPECT_GE(std::chrono::steady_clock::now(), deadline);
  const std::jthread releaser([this] {
    db.await_sql("SELECT count(*) FROM pgsolo.lease", "2");
    stage.release("a");
  });
  EXPECT_TRUE(Lock::try_acquire_until(db.url(), "t", std::chrono::steady_clock::time_point::max()));
}

TEST_F(Library, TheStopTokenFiresBeforeASuccessorStartsAndNothingIsPrinted) {
  Network network(db.port());
  testing::internal::CaptureStderr();
  const auto work = [&](const Lock& lock) {
    db.await_sql("SELECT renewals > 6 FROM pgsolo.lease", "t");
    EXPECT_TRUE(lock.held());
    network.cut();
    hold("successor", {"run", "t", "--wait"});
    EXPECT_TRUE(lock.stop_token().stop_requested());
    EXPECT_FALSE(lock.held());
    network.heal();
  };
  EXPECT_EQ(with_lock(network.url(), "t", work, "k", {.lease = 2s, .grace = 0s}), LockResult::lost);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(db.sql("SELECT done FROM pgsolo.once"), "f");
}

TEST_F(Library, PgsoloStopFiresTheStopToken) {
  const auto work = [this](const Lock& lock) {
    start({"stop", "t"});
    await("the token", [&lock] { return lock.stop_token().stop_requested(); });
  };
  EXPECT_EQ(with_lock(db.url(), "t", work), LockResult::lost);
  EXPECT_EQ(outcomes(), "stopped");
}

TEST_F(Library, WithLockReleasesOnAnExceptionAndRunsAKeyOnce) {
  int calls = 0;
  const auto work = [&calls] {
    if (++calls == 1) throw std::domain_error("first try");
  };
  EXPECT_THROW(with_lock(db.url(), "t", work, "k"), std::domain_error);
  EXPECT_EQ(with_lock(db.url(), "t", work, "k"), LockResult::ran);
  EXPECT_EQ(with_lock(db.url(), "t", work, "k"), LockResult::already_done);
  EXPECT_TRUE(silent(pgsolo({"run", "t", "--once", "k", "--", "false"})));
  hold("a", {"run", "t"});
  EXPECT_EQ(with_lock(db.url(), "t", work), LockResult::busy);
  EXPECT_EQ(calls, 2);
  EXPECT_EQ(outcomes(), "failed succeeded");
}

TEST_F(Library, ErrorsCarryTheLaunchersCodes) {
  const auto code = [](const std::string& url, const std::string& task,
                       const LockOptions& options = {}) {
    try {
      return Lock::try_acquire(url, task, options) ? 0 : 75;
    } catch (const LockError& error) {
      return error.code();
    }
  };
  const PgBouncer pooler(db, "transaction", 1);
  EXPECT_EQ(code(db.url(), ""), 64);
  EXPECT_EQ(code(db.url(), "t", {.lease = 1ms}), 64);
  EXPECT_EQ(code(url_for({Port().number()}), "t"), 69);
  EXPECT_EQ(code(pooler.url(), "t"), 78);
  EXPECT_EQ(code(pooler.url(), "t", {.pooled = true}), 0);
}

TEST_F(Library, LeavesTheProcesssSignalsAlone) {
  const auto signal_state = [] {
    Words lines = lines_of(read_text("/proc/thread-self/status"));
    std::erase_if(lines, [](const std::string& line) {
      return !line.starts_with("SigBlk") && !line.starts_with("SigIgn") &&
             !line.starts_with("SigCgt");
    });
    return lines;
  };
  std::thread([] {}).join();  // The C library sets up its own signals with the first thread.
  const Words before = signal_state();
  EXPECT_EQ(with_lock(db.url(), "t", [&] { EXPECT_EQ(signal_state(), before); }), LockResult::ran);
}

TEST_F(Library, WithLockDoesNotRunAPrunedPeriodAgain) {
  const std::string key = pgsolo({"run", "t", "--per", "1s", "-c", "printf %s $PGSOLO_ONCE"}).out;
  db.await_sql("SELECT period_end < now() FROM pgsolo.once", "t");
  pgsolo({"prune", "--older-than", "0"});
  EXPECT_EQ(db.sql("SELECT count(*) FROM pgsolo.once"), "0");
  const auto nothing = [] {};
  EXPECT_EQ(with_lock(db.url(), "t", nothing, key), LockResult::already_done);
  for (const char* other : {"2001-02-30T00:00:00Z", "2001-2-3T00:00:00Z", "2001-02-03T00:00:00Z+"})
    EXPECT_EQ(with_lock(db.url(), "t", nothing, other), LockResult::ran) << other;
}

TEST_F(Library, WithLockCallsNothingOnALeaseThatHasRunOut) {
  pgsolo({"init"});
  // The first claim takes longer than its lease.
  Client(db.url())(R"(CREATE SEQUENCE claims;
      CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS
        $$BEGIN PERFORM pg_sleep(1.2) WHERE nextval('claims') = 1; RETURN NEW; END$$;
      CREATE TRIGGER slow BEFORE INSERT ON pgsolo.lease FOR EACH ROW EXECUTE FUNCTION dawdle())");
  int calls = 0;
  const auto work = [&calls](const Lock& lock) {
    ++calls;
    EXPECT_TRUE(lock.held());
  };
  const LockResult result = with_lock(db.url(), "t", work, "k", {.lease = 1s});
  EXPECT_EQ(result, calls == 0 ? LockResult::lost : LockResult::ran);
  EXPECT_EQ(db.sql("SELECT attempts FROM pgsolo.once"), std::to_string(calls));
}

}  // namespace
}  // namespace pgsolo::test
