#include "calendar/doubts.hpp"

#include "calendar/expression.hpp"
#include "core/text.hpp"

namespace pgsolo::calendar {
namespace {

/// Whether a shell would find a quote or a `$(` still open at the end.
bool ends_open(std::string_view command) {
  char quote = 0;
  int depth = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char letter = command[at];
    if (letter == '\\' && quote != '\'') {
      ++at;
    } else if (quote != 0) {
      if (letter == quote) quote = 0;
    } else if (letter == '"' || letter == '\'' || letter == '`') {
      quote = letter;
    } else if (letter == '#' && (at == 0 || command[at - 1] == ' ')) {
      return false;
    } else {
      depth += static_cast<int>(letter == '(' || letter == '{') -
               static_cast<int>(letter == ')' || letter == '}');
    }
  }
  return quote != 0 || depth > 0;
}

bool has_bare_percent(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2U : 1U) {
    if (text[at] == '%') return true;
  }
  return false;
}

}  // namespace

bool looks_like_field(std::string_view word) {
  std::string rest = lowercase(word);
  for (const char* day : {"sun", "mon", "tue", "wed", "thu", "fri", "sat"})
    rest = replace_all(rest, day, "0");
  return rest.find_first_of("0123456789*?") == 0 &&
         rest.find_first_not_of("0123456789*?,-/#l") == std::string::npos;
}

std::string doubt_about_command(std::string_view text, const std::string& command, bool seconds) {
  if (std::string_view rest = command; looks_like_field(take_word(rest)) && !rest.empty()) {
    return fmt::format(
        "the command starts with {}, which looks like one more field of the schedule; {}",
        in_quotes(take_word(text)),
        seconds ? "drop a field of years"
                : "add --seconds for a field of seconds, and drop one of years");
  }
  if (has_bare_percent(text) && (ends_open(command) || command.ends_with('+')))
    return "the command ends at its first %, even inside quotes, and the rest is its input; write "
           "\\% for a percent sign";
  return "";
}

}  // namespace pgsolo::calendar
