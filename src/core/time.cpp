#include "core/time.hpp"

#include <array>
#include <ctime>

namespace pgsolo {
namespace {
constexpr const char* utc_format = "%Y-%m-%dT%H:%M:%SZ";
}  // namespace

std::string format_utc(WallTime time) {
  const std::time_t seconds =
      std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  std::tm fields{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), utc_format, ::gmtime_r(&seconds, &fields));
  return text.data();
}

std::optional<WallTime> parse_utc(const std::string& text) {
  std::tm fields{};
  if (::strptime(text.c_str(), utc_format, &fields) == nullptr || fields.tm_year < 0)
    return std::nullopt;
  const WallTime time{std::chrono::seconds{::timegm(&fields)}};
  // Writing it again rejects 30 February, and every other spelling.
  return format_utc(time) == text ? std::optional(time) : std::nullopt;
}

}  // namespace pgsolo
