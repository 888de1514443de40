// Hosts that have run out of descriptors, threads or processes.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <pgsolo/lock.hpp>

#include "faults/scene.hpp"

namespace pgsolo::test {
namespace {

class Shortage : public Scene {
 protected:
  /// As a user that no other process has, so that its limit of processes is all ours.
  Process& start_limited(const std::string& limit, const Words& arguments) {
    return spawn({.arguments = as_user + Words{"prlimit", limit, stage / "pgsolo", "-d", db.url()} +
                               arguments,
                  .variables = {"HOME=/nonexistent"}});
  }

  void set_limit(const Process& process, const std::string& limit) const {
    must_run(
        {.arguments = as_user + Words{"prlimit", "--pid", std::to_string(process.pid()), limit}});
  }

  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "the sanitizers need descriptors and threads of their own";
#endif
    if (::geteuid() != 0) GTEST_SKIP() << "changing users takes root";
    std::filesystem::copy(tested_program(), stage / "pgsolo");
    pgsolo({"init"});
  }

  const Words as_user{"setpriv", fmt::format("--reuid={}", 10'000'000 + ::getpid())};
};

TEST_F(Shortage, AtAnyStepCostsNoAttemptAndLeavesNoLease) {
  for (const std::string resource : {"nproc", "nofile"}) {
    int refusals = 0;
    for (int most = resource == "nproc" ? 1 : 5;; ++most) {
      const Exit exit =
          start_limited(fmt::format("--{}={}", resource, most),
                        {"run", "t", "--once", resource, "--attempts", "1", "--", "echo", "ran"})
              .wait();
      if (exit.out == "ran\n") break;
      ++refusals;
      ASSERT_TRUE(exit.code == 69 || exit.code == 70)
          << resource << '=' << most << ": " << exit.code << exit.err;
      EXPECT_EQ(db.sql("SELECT count(*) FROM pgsolo.lease"), "0");
    }
    EXPECT_GT(refusals, 1);
  }
  EXPECT_EQ(outcomes(), "succeeded succeeded");
}

TEST_F(Shortage, IsOutwaitedByAWorker) {
  pgsolo({"enqueue", "q", "item"});
  Process& worker = start_limited("--nproc=1:50",
                                  {"work", "q", "--drain", "--attempts", "1", "--", "echo", "ran"});
  worker.await_output("short of processes");
  set_limit(worker, "--nproc=50");
  EXPECT_EQ(worker.wait().out, "ran\n");
}

TEST_F(Shortage, OfThreadsAndDescriptorsKeepsNoHolderFromReconnecting) {
  Process& holder = start_limited(
      "--nproc=50", Words{"run", "t"} + terms() + Words{"-c", "echo up; exec sleep 100"});
  holder.await_output("up");
  set_limit(holder, "--nproc=1");
  const std::filesystem::directory_iterator fds(fmt::format("/proc/{}/fd", holder.pid()));
  set_limit(holder, fmt::format("--nofile={}", std::distance(begin(fds), end(fds))));
  terminate_backends();
  expect_holder_renews_on(db);
  EXPECT_TRUE(exits(holder.end_with(SIGTERM), 143));
  EXPECT_EQ(outcomes(), "failed");
}

TEST_F(Shortage, OfDescriptorsInAServiceEndsNeitherItNorItsLock) {
  Client admin(db.url("admin"));
  const std::optional<Lock> lock = Lock::try_acquire(db.url(), "t", {.lease = 2s});
  ASSERT_TRUE(lock);
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit low{64, limit.rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &low);
  std::vector<os::Fd> hoard;
  while (hoard.emplace_back(::open("/dev/null", O_RDONLY))) {
  }
  admin("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'app'");
  await("renewals",
        [&] { return !lock->held() || admin("SELECT renewals > 8 FROM pgsolo.lease") == "t"; });
  EXPECT_TRUE(lock->held());
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace
}  // namespace pgsolo::test
