// A reader of the log that has stopped reading.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

class StalledLog : public EndToEnd {
 protected:
  StalledLog() {
    ::mkfifo(path_.c_str(), 0600);
    pipe_ = os::Fd(::open(path_.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
    while (::write(pipe_.get(), "\n", 1) > 0) {
    }
  }

  /// With stdout and stderr on a pipe that is full.
  Process& start_stalled(const Words& arguments) {
    Launch run = launch(arguments);
    run.arguments = Words{"sh", "-c", R"(exec "$@" >"$0" 2>&1)", path_} + run.arguments;
    return spawn(run);
  }

  /// Reads again, until the text has come.
  std::string read_until(const std::string& text) {
    std::string all;
    await(text, [&] {
      std::string bytes(65536, '\0');
      for (ssize_t got = 0; (got = ::read(pipe_.get(), bytes.data(), bytes.size())) > 0;)
        all.append(bytes, 0, static_cast<std::size_t>(got));
      return contains(all, text);
    });
    return all;
  }

 private:
  std::string path_ = stage / "log";
  os::Fd pipe_;
};

TEST_F(StalledLog, DelaysNoTimeoutStopOrRelease) {
  EXPECT_EQ(start_stalled(Words{"run", "t", "-v", "--timeout", "200ms"} + stage.probe("a"))
                .wait(10s)
                .code,
            124);
  Process& leader = start_stalled(Words{"lead", "t", "--restart"} + stage.probe("b"));
  stage.await_start("b");
  EXPECT_TRUE(exits(pgsolo({"stop", "t"}), 0));
  stage.await_starts(3);
  EXPECT_TRUE(has(read_until("standing by again"), "leading task 't'"));
  EXPECT_EQ(leader.end_with(SIGTERM).code, 0);
  EXPECT_EQ(outcomes(), "timed_out stopped succeeded");
}

TEST_F(StalledLog, HoldsNoCronJobAndLosesNoOutputThatFits) {
  write_text(stage / "crontab", "# pgsolo: name=tick\n* * * * * * echo at $PGSOLO_ONCE\n");
  start_stalled({"cron", "--seconds", stage / "crontab"});
  db.await_sql("SELECT count(*) >= 4 FROM pgsolo.run", "t");
  EXPECT_FALSE(
      has(read_until("tick: at " + db.sql("SELECT min(once) FROM pgsolo.run")), "log-stalled"));
}

TEST_F(StalledLog, LosesAFloodOfOutputAndSaysSo) {
  pretend_jobs_are_old();
  write_text(stage / "crontab",
             "# pgsolo: name=flood catch-up=366d\n@yearly seq -f \\%0999g 3000\n");
  start_stalled({"cron", stage / "crontab"});
  db.await_sql("SELECT outcome FROM pgsolo.run", "succeeded");
  EXPECT_TRUE(
      has(read_until("warning [log-stalled]: flood: dropped some output"), "flood: succeeded"));
}

TEST_F(StalledLog, KeepsNoSchedulerFromStopping) {
  write_text(stage / "crontab", "* * * * * * echo tick\n");
  Process& scheduler = start_stalled({"cron", "--seconds", stage / "crontab"});
  db.await_sql("SELECT count(*) > 0 FROM pgsolo.run", "t");
  scheduler.signal(SIGTERM);
  EXPECT_EQ(scheduler.wait(20s).code, 0);
}

}  // namespace
}  // namespace pgsolo::test
