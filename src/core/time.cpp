#include "core/time.hpp"

#include <array>
#include <ctime>

namespace pgsolo {

std::optional<WallTime> parse_utc(const std::string& text) {
  constexpr const char* format = "%Y-%m-%dT%H:%M:%SZ";
  std::tm fields{};
  if (::strptime(text.c_str(), format, &fields) == nullptr) return std::nullopt;
  const std::time_t seconds = ::timegm(&fields);
  // Writing it again rejects 30 February, and every other spelling.
  std::array<char, 32> again{};
  std::strftime(again.data(), again.size(), format, &fields);
  if (text != again.data() || fields.tm_year < 0) return std::nullopt;
  return WallTime{std::chrono::seconds{seconds}};
}

}  // namespace pgsolo
