// The two files that people write: crontabs and the config file.
#include <gtest/gtest.h>

#include <set>

#include "calendar/crontab.hpp"
#include "cli/config.hpp"
#include "core/names.hpp"

namespace pgsolo {
namespace {

using Words = std::vector<std::string>;

calendar::Crontab parse(const std::string& text, const calendar::CrontabFormat& format = {}) {
  return calendar::parse_crontab(text, format, calendar::Zone::utc());
}

std::vector<std::size_t> lines(const std::vector<calendar::LineNote>& notes) {
  std::vector<std::size_t> numbers;
  numbers.reserve(notes.size());
  for (const calendar::LineNote& note : notes) numbers.push_back(note.line);
  return numbers;
}

TEST(Crontabs, HaveVariablesCommentsAndInput) {
  const calendar::Crontab crontab = parse(
      "\xEF\xBB\xBF# nightly\r\n  A = two words \r\nB=' padded "
      "'\r\n\"C\"=\r\nCRON_TZ=Asia/Tokyo\r\n"
      "0\t3 * * *\tX=1 date +\\%F \\n # kept%first%second\\%\r\nA=later\r\n@daily  true");
  ASSERT_EQ(lines(crontab.errors.kept()), std::vector<std::size_t>{});
  const calendar::CronJob& job = crontab.jobs.at(0);
  EXPECT_EQ(job.command, "X=1 date +%F \\n # kept");
  EXPECT_EQ(job.input, "first\nsecond%\n");
  EXPECT_EQ(job.variables(),
            (std::map<std::string, std::string>{
                {"A", "two words"}, {"B", " padded "}, {"C", ""}, {"CRON_TZ", "Asia/Tokyo"}}));
  EXPECT_EQ(job.zone.format({}), "1970-01-01T09:00:00+09:00");
  EXPECT_EQ(crontab.jobs.at(1).variables().at("A"), "later");
}

TEST(Crontabs, ReadADoubledBackslashAsDebiansCronDoes) {
  const calendar::CronJob job = parse(R"(@daily a\\b\n\\%c\\d\\%e)").jobs.at(0);
  EXPECT_EQ(job.command, R"(a\b\n\)");
  EXPECT_EQ(job.input, R"(c\\d\%e)"
                       "\n");
}

TEST(Crontabs, NameAJobByWhatItDoesAndNotByItsPlace) {
  const std::string name = parse("0 3 * * * /opt/backup.sh --all").jobs.at(0).name;
  // Hosts on different releases must agree on it.
  EXPECT_EQ(
      name,
      "cron:backup.sh-" +
          to_hex(hash64(std::string("0 3 * * *\0\0/opt/backup.sh --all\0", 32))).substr(0, 10));
  EXPECT_EQ(parse("MAILTO=ops\n@hourly other\n\n# note\n0\t3  * * *  /opt/backup.sh --all  \nA=1\n")
                .jobs.at(1)
                .name,
            name);

  EXPECT_EQ(parse("A=1\n@daily x").jobs.at(0).name,
            "cron:x-" + to_hex(hash64(std::string("@daily\0\0x\0\0A=1", 14))).substr(0, 10));

  std::set<std::string> names;
  for (const calendar::CronJob& job : parse("@daily a job\n@hourly a job\n@daily b job\n@daily a "
                                            "job\n@daily a job%in\nX=1\n@daily a job",
                                            {.user_column = true})
                                          .jobs) {
    names.insert(job.name);
  }
  EXPECT_EQ(names.size(), 6);
}

TEST(Crontabs, TakeOptionsFromTheCommentAboveAJob) {
  const calendar::Crontab crontab = parse(
      "# pgsolo: name=backup timeout=1h\n# why\n#pgsolo: note='two words'\n@daily a\n@daily b\n"
      "# pgsolo: name=off\n# @daily c\n@daily d\n");
  EXPECT_EQ(crontab.jobs.at(0).name, "backup");
  EXPECT_EQ(crontab.jobs.at(0).options,
            (decltype(calendar::CronJob::options){{"timeout", "1h"}, {"note", "two words"}}));
  EXPECT_TRUE(crontab.jobs.at(1).options.empty());
  EXPECT_NE(crontab.jobs.at(2).name, "off");
  EXPECT_EQ(lines(crontab.warnings.kept()), std::vector<std::size_t>{6});
}

TEST(Crontabs, ReportEveryBadLine) {
  const calendar::Crontab crontab = parse(
      "61 * * * * a\n* * * * *\n@daily fine\nCRON_TZ=Nowhere\nA='open\n# pgsolo: timeout\n* * * * "
      "* * a\n"
      "# pgsolo: name=x\n@daily a\n# pgsolo: name=x\n@daily b\nMAILTO=ops\n@reboot a\n");
  EXPECT_EQ(lines(crontab.errors.kept()), (std::vector<std::size_t>{1, 2, 4, 5, 6, 7, 11}));
  EXPECT_EQ(lines(crontab.warnings.kept()), (std::vector<std::size_t>{12, 13}));
}

TEST(ConfigFiles, HaveCommentsAndQuotes) {
  const cli::Options options = cli::parse_config(
      "\xEF\xBB\xBF# it's ours\r\n\r\ndatabase = host=db password='a #b' # main\r\n; "
      "old\r\nLOG_FORMAT=\"json\"\r\n"
      "\tlease\t=\t'30s'  # short\r\nmute = pooler\r\nmute = daemon\r\npooled",
      "f");
  EXPECT_EQ(options.text("database"), "host=db password='a #b'");
  EXPECT_EQ(options.choice("log-format"), "json");
  EXPECT_EQ(options.duration("lease"), std::chrono::seconds{30});
  EXPECT_EQ(options.list("mute"), (Words{"pooler", "daemon"}));
  EXPECT_TRUE(options.flag("pooled"));
  EXPECT_EQ(cli::parse_config("database=postgresql://u:a#b'c@h/d", "f").text("database"),
            "postgresql://u:a#b'c@h/d");
}

TEST(ConfigFiles, ErrorsHaveTheLineButNotTheValue) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"databse = s3cret", "did you mean database?"},
      {"once = s3cret", "whole host"},
      {"postgresql://u:s3cret@h/d?a=b", "option = value"},
      {"s3cret", "option = value"},
      {"database = 's3cret", "quote"},
      {"lease = s3cret", "twice"}};
  for (const auto& [line, cause] : cases) {
    try {
      cli::parse_config("lease = 5\n" + line, "f");
      ADD_FAILURE() << line;
    } catch (const BadInput& error) {
      const std::string message = error.what();
      EXPECT_TRUE(message.starts_with("f, line 2: ") && contains(message, cause) &&
                  !contains(message, "s3cret"))
          << message;
    }
  }
}

}  // namespace
}  // namespace pgsolo
