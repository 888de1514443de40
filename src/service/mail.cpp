#include "service/mail.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "os/helper.hpp"

namespace pgsolo::service {
namespace {

/// Text for a header. Unless it is short and plain ASCII, it becomes RFC 2047's encoded words, so
/// that nothing in it can end the header, or be taken for such a word.
std::string header_text(std::string_view given) {
  std::string text = printable(given.substr(0, 900));
  const auto plain = [](char letter) { return letter >= ' ' && letter <= '~'; };
  if (text.size() <= 900 && std::all_of(text.begin(), text.end(), plain) && !contains(text, "=?"))
    return text;
  std::vector<std::string> words{""};
  for (std::string_view rest = text; !rest.empty();
       rest.remove_prefix(first_character(rest).size)) {
    if (words.back().size() > 42) words.emplace_back();
    for (const char byte : rest.substr(0, first_character(rest).size))
      words.back() += plain(byte) && !contains(" =?_", {&byte, 1}) ? std::string(1, byte)
                                                                   : '=' + encode_hex({&byte, 1});
  }
  return fmt::format("=?UTF-8?Q?{}?=", join(words, "?=\n =?UTF-8?Q?"));
}

}  // namespace

std::optional<std::string> find_sendmail() {
  return os::find_program("sendmail", "/usr/sbin:/usr/lib");
}

std::string send_mail(const Mail& mail, const os::InheritedSignals& inherited) {
  constexpr Duration timeout = std::chrono::seconds{30};
  os::Helper helper{.command = {.arguments = {find_sendmail().value_or("sendmail"), "-i", "-oem"}},
                    .timeout = timeout};
  helper.command.arguments.insert(helper.command.arguments.end(), mail.to.begin(), mail.to.end());
  helper.input = fmt::format(
      "{}To: {}\nSubject: {}\nAuto-Submitted: auto-generated\nMIME-Version: 1.0\n"
      "Content-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n\n{}",
      mail.from.empty() ? "" : fmt::format("From: {}\n", printable(mail.from)), join(mail.to, ", "),
      header_text(mail.subject), mail.body);
  const std::string problem = os::run_helper(std::move(helper), inherited).problem(timeout);
  return problem.empty() ? "" : "sendmail " + problem;
}

}  // namespace pgsolo::service
