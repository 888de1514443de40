// How crontabs are read, with no database.
#include <unistd.h>

#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

class CrontabFile : public testing::Test {
 protected:
  [[nodiscard]] Exit check(const std::string& text, const Words& options = {}) const {
    write_text(file, text);
    return offline(Words{"cron", "--check", file} + options);
  }

  const Scratch scratch;
  const std::string file = scratch / "crontab";
};

TEST_F(CrontabFile, ThatHasAParkedJobOrAnUnknownUserPassesTheCheckWithAWarning) {
  const Exit parked = check("# pgsolo: name=parked\n0 0 31 2 * echo parked\n5 4 * * * echo live\n");
  EXPECT_TRUE(exits(parked, 0, "line 2: this job is left out, as it never fires"));
  EXPECT_TRUE(has(parked.out, "cron:echo-"));
  EXPECT_TRUE(exits(check("5 4 * * * shopkeeper true\n", {"--system"}), 0, "no user 'shopkeeper'"));
  EXPECT_TRUE(exits(offline({"cron", "--system", file}), 64, "no user 'shopkeeper'"));
}

TEST_F(CrontabFile, GetsAWarningForEachLikelyMistakeAndNoneOtherwise) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {R"x(10 1 * * * echo "$(date +%A)")x", "write \\%"},
      {"10 1 * * * date +%F", "write \\%"},
      {"10 1 * * * tar cf $(date -u '+%F').tar .", "write \\%"},
      {"0 0 7 * * ? echo morning", "--seconds"},
      {"0 0 7 * * MON-FRI 2030 echo", "years"},
      {"TZ=Europe/Oslo 0 5 * * * echo early", "CRON_TZ=ZONE"},
      {"20 2 * * * root echo tidy", "--system"}};
  for (const auto& [line, fix] : mistakes) {
    const Exit exit = check(line + '\n');
    EXPECT_TRUE(exits(exit, 0, "line 1: ")) << line;
    EXPECT_TRUE(has(exit.err, fix));
  }
  EXPECT_TRUE(exits(check("0 0 12 ? * MON echo noon\n"), 64, "add --seconds"));
  EXPECT_EQ(check("WHEN=at 0 5 * * *\n@daily mail -s 'a (b' ops%Hello \"%\n@daily date +\\%F # "
                  "it's 100%\n@every 6h 7z a\n@daily sync now\n")
                .err,
            "");
}

}  // namespace
}  // namespace pgsolo::test
