// fmt's implementation, compiled once for all files that include <fmt/core.h>. Debian has only a
// shared libfmt, which each run would have to load and each user of libpgsolo to link.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace pgsolo {

// Taking their addresses makes the compiler emit the two inline functions that <fmt/core.h> calls.
[[gnu::used]] std::string (*const fmt_vformat)(fmt::string_view, fmt::format_args) = fmt::vformat;
[[gnu::used]] const auto fmt_assert_fail = fmt::detail::assert_fail;

}  // namespace pgsolo
