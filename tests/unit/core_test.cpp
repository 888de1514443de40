#include <gtest/gtest.h>

#include <random>

#include "core/duration.hpp"
#include "core/excerpt.hpp"
#include "core/failure.hpp"
#include "core/names.hpp"
#include "core/text.hpp"

namespace pgsolo {
namespace {

using namespace std::chrono_literals;
using Words = std::vector<std::string>;

TEST(Durations, ReadAsDocumented) {
  const std::vector<std::pair<std::string, Duration>> cases{
      {"500ms", 500ms},         {"1.5s", 1500ms}, {"5m", 5min},
      {"1h30m", 90min},         {"2d", 48h},      {"90", 90s},
      {"0.25", 250ms},          {".5h", 30min},   {"0", 0s},
      {"1m1ms", 60001ms},       {"1H30M", 90min}, {"5 min", 5min},
      {"2 Hours 1 sec", 7201s}, {"1w", 168h}};
  for (const auto& [text, expected] : cases) EXPECT_EQ(parse_duration(text), expected) << text;
  for (const char* text :
       {"", "s", ".", "1.", "-1", "+1", "1 2s", "1:30", "1 month", "1h30", "1s1h", "1m1m", "1e3",
        "5M", "1,5s", "inf", "36501d", "36500d1s", "9223372036854775808"}) {
    EXPECT_THROW(parse_duration(text), BadInput) << text;
  }
}

TEST(Durations, SurviveARoundTripAndAnyInput) {
  std::mt19937_64 random(1);
  constexpr std::string_view alphabet = "0123456789999.dhmss -";
  for (int round = 0; round < 20000; ++round) {
    const Duration duration =
        std::chrono::milliseconds{(random() % (longest_duration / 1ms)) >> (random() % 40)};
    ASSERT_EQ(parse_duration(format_duration(duration)), duration);
    std::string text;
    for (std::size_t size = random() % 24; size > 0; --size)
      text += alphabet[random() % alphabet.size()];
    try {
      const Duration parsed = parse_duration(text);
      ASSERT_TRUE(parsed >= 0s && parsed <= longest_duration) << text;
    } catch (const BadInput& error) {
      ASSERT_TRUE(contains(error.what(), text)) << text;
    }
  }
}

TEST(Durations, AgesAreShort) {
  EXPECT_EQ(join({format_age(-5s), format_age(120ms), format_age(4270ms), format_age(190s),
                  format_age(302min + 9s), format_age(300h)},
                 " "),
            "0s 120ms 4.2s 3m10s 5h2m 12d");
}

TEST(Names, HashAsSha256Does) {
  // The digests of "abc" and "test" start with ba7816bf8f01cfea and 9f86d081884c7d65.
  EXPECT_EQ(LockKey::of(TaskName("abc")).str(), "-5010229573455851542");
  EXPECT_EQ(to_hex(hash64("test")), "9f86d081884c7d65");
}

TEST(Names, MustBeCleanUtf8) {
  for (const char* text : {"a b", "é", "日本語", "\xF0\x9F\x90\x98"})
    EXPECT_NO_THROW(check_name(text, "it")) << text;
  for (const char* text : {"", "a\n", "\x7f", "\xC2\x9B", "\xC0\xAF", "\xE0\x80\xAF",
                           "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82", "\x80"}) {
    EXPECT_THROW(check_name(text, "it"), BadInput) << printable(text);
  }
}

TEST(Lines, AreTheSameHoweverTheFileWasSaved) {
  using namespace std::string_literals;
  for (const std::string& bytes : {"a\n\né\n"s, "a\n\né"s, "a\r\n\r\né\r\n"s, "a\r\ré\r"s,
                                   "\xEF\xBB\xBF"
                                   "a\n\né"s,
                                   "\xFF\xFE"
                                   "a\0\n\0\n\0\xE9\0"s,
                                   "\xFE\xFF\0a\0\n\0\n\0\xE9"s}) {
    EXPECT_EQ(split_lines(bytes), (Words{"a", "", "é"})) << printable(bytes);
  }
  EXPECT_EQ(split_lines("\xFF\xFE\x3D\xD8\x18\xDC\xAC\x20"), Words{"\xF0\x9F\x90\x98€"});
  EXPECT_THROW(split_lines("\xFF\xFE\x3D\xD8\xAC\x20"), BadInput);
  EXPECT_EQ(split_lines(""), Words{});
}

TEST(Excerpts, KeepTheStartAndTheEndWithinAnyLimit) {
  std::string stream;
  for (int i = 0; stream.size() < 5000; ++i) stream += fmt::format("{} ", i);
  for (const std::int64_t limit : {2, 31, 63, 100, 1024, 4999, 9999}) {
    for (const std::size_t step : {1U, 77U, 6000U}) {
      Excerpt excerpt(limit);
      for (std::size_t at = 0; at < stream.size(); at += step)
        excerpt.append(stream.substr(at, step));
      std::int64_t kept = 0;
      for (const Block& block : excerpt.blocks()) {
        EXPECT_EQ(block.bytes,
                  stream.substr(static_cast<std::size_t>(block.position), block.bytes.size()));
        kept += std::ssize(block.bytes);
      }
      EXPECT_LE(kept, limit);
      EXPECT_GE(kept, std::min(limit, std::ssize(stream)) * 31 / 32);
      EXPECT_EQ(contains(stitch(excerpt), counted(std::ssize(stream) - kept, "byte") + " left out"),
                limit < std::ssize(stream));
      EXPECT_TRUE(stitch(excerpt).ends_with(stream.back()));
    }
  }
}

}  // namespace
}  // namespace pgsolo
