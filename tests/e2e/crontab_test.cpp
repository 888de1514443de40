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

TEST_F(CrontabFile, MayBeAFolderAndIsListedAsJson) {
  const std::string folder = scratch / "cron.d";
  std::filesystem::create_directory(folder);
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
  write_text(folder + "/b", "\n@daily root true\n");
  write_text(folder + "/a", "CRON_TZ=Asia/Tokyo\n# pgsolo: name=x\n@daily root date\n");
  write_text(folder + "/a.dpkg-old", "nonsense\n");
  const Exit listed = offline({"cron", "--check", "--json", "--tz", "UTC", folder});
  EXPECT_TRUE(exits(listed, 0, "a.dpkg-old is not read"));
  EXPECT_EQ(json_at(listed.out, "/0/task"), "x");
  EXPECT_TRUE(has(json_at(listed.out, "/0/next/2"), "T00:00:00+09:00"));
  EXPECT_TRUE(has(json_at(listed.out, "/1/next/0"), "T00:00:00+00:00"));
  EXPECT_EQ(json_at(listed.out, "/1/file") + ':' + json_at(listed.out, "/1/line"), folder + "/b:2");
  write_text(folder + "/c", "# pgsolo: name=x\n@daily root true\n");
  EXPECT_TRUE(exits(offline({"cron", "--check", folder}), 64, "on line 3 of " + folder + "/a"));
}

TEST_F(CrontabFile, ThatOthersCanWriteIsNotRunByRoot) {
  if (::geteuid() != 0) GTEST_SKIP() << "it takes root";
  EXPECT_EQ(check("@daily root true\n", {"--system"}).err, "");
  ASSERT_EQ(::chown(file.c_str(), 1, 0), 0);
  EXPECT_TRUE(exits(offline({"cron", "--check", "--system", file}), 0, "isn't root's alone"));
  std::filesystem::permissions(file, std::filesystem::perms::all);
  EXPECT_TRUE(exits(offline({"cron", "--system", file}), 78, "chmod o-w " + file));
  std::filesystem::remove(file);
  EXPECT_TRUE(exits(offline({"cron", scratch / ""}), 78, "every user can write"));
}

TEST_F(CrontabFile, TakesNoPartOfADurationForTheCommand) {
  EXPECT_TRUE(exits(check("@every 5 min true\n"), 64, "in one word"));
  const Exit split = check("@every 1h 30m true\n", {"--json"});
  EXPECT_EQ(json_at(split.out, "/0/schedule"), "@every 1h 30m");
  EXPECT_EQ(json_at(split.out, "/0/command"), "true");
}

}  // namespace
}  // namespace pgsolo::test
