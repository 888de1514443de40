// A libFuzzer target for the crontab, expression, period and duration parsers. See tests/fuzz/run.
#include <cstdlib>

#include "calendar/crontab.hpp"
#include "calendar/period.hpp"
#include "core/failure.hpp"
#include "core/names.hpp"
#include "core/text.hpp"

namespace {

using namespace pgsolo;

void require(bool holds) {
  if (!holds) std::abort();
}

void check(std::string_view text, const calendar::CrontabFormat& format) {
  static const calendar::Zone zone = calendar::Zone::named("Australia/Lord_Howe");
  static const calendar::Seconds now = zone.parse("2025-10-05 01:50");
  const calendar::Crontab crontab = calendar::parse_crontab(text, format, zone);
  for (const calendar::LineNote& error : crontab.errors.kept())
    require(error.line > 0 && printable(error.message) == error.message);
  for (const calendar::CronJob& job : crontab.jobs) check_name(job.name, "a job's name");
  try {
    for (const calendar::CronJob& job : crontab.jobs) {
      const calendar::Seconds firing = job.expression.next(now, job.zone);
      require(firing > now && job.expression.latest(firing, job.zone) == firing);
    }
    const calendar::Span span = calendar::Period::parse(text).containing(now, zone);
    require(span.start <= now && now < span.end);
  } catch (const BadInput& error) {
    require(*error.what() != '\0');
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  check({reinterpret_cast<const char*>(data), size},
        {.user_column = size % 2 == 1, .seconds = size % 4 >= 2});
  return 0;
}
