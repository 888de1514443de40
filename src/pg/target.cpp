#include "pg/target.hpp"

#include <libpq-fe.h>

#include <algorithm>
#include <memory>

#include "core/failure.hpp"
#include "core/text.hpp"
#include "os/host.hpp"

namespace pgsolo::pg {
namespace {

// libpq's own message quotes the text, password and all.
[[noreturn]] void reject() {
  throw BadInput(
      "the database setting is neither a URL like postgresql://user@host/dbname nor pairs like "
      "'host=db dbname=app' (it isn't shown, as it may hold a password); check its option names, "
      "and "
      "in a URL write @ / % in a password as %40 %2F %25");
}

/// An unescaped `@` or `/` in a URL's password sends its tail into the host, the port or the
/// database's name, which libpq would then print.
bool misplaces_password(std::string_view url) {
  const std::string_view rest = url.substr(url.find("://") + 3);
  const std::size_t first = rest.find_first_of("@/");
  const std::size_t at = first == std::string_view::npos ? first : rest.find('@', first + 1);
  const bool in_a_parameter = rest.find('=', rest.find('?', first)) < at;
  return at != std::string_view::npos && !in_a_parameter && contains(rest.substr(0, at), ":");
}

}  // namespace

Target::Target(const std::string& text) {
  const bool url = text.starts_with("postgresql://") || text.starts_with("postgres://");
  if (url ? misplaces_password(text) : text.find_first_of(":@") < text.find('=')) reject();
  if (!url && !contains(text, "=")) {
    if (!text.empty()) options_["dbname"] = text;
    return;
  }
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> parsed(
      PQconninfoParse(text.c_str(), nullptr), PQconninfoFree);
  if (!parsed) reject();
  for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) options_[option->keyword] = option->val;
  }
  const auto port = options_.find("port");
  if (port != options_.end() && port->second.find_first_not_of("0123456789, ") != std::string::npos)
    reject();
}

std::string Target::conninfo(const std::string& application_name,
                             const std::string& session_attributes,
                             Duration connect_timeout) const {
  std::map<std::string, std::string> options = options_;
  options["application_name"] = application_name;
  options["target_session_attrs"] = session_attributes;
  options["client_encoding"] = "UTF8";
  if (!os::environment("PGCONNECT_TIMEOUT")) {
    options.emplace(
        "connect_timeout",
        std::to_string(std::chrono::ceil<std::chrono::seconds>(connect_timeout).count()));
  }
  std::string text;
  for (const auto& [keyword, value] : options) {
    text +=
        fmt::format("{}='{}' ", keyword, replace_all(replace_all(value, "\\", "\\\\"), "'", "\\'"));
  }
  return text;
}

void Target::rotate_hosts() {
  // A list of ports that comes from elsewhere would no longer match.
  if (!options_.contains("port") && (options_.contains("service") || os::environment("PGPORT")))
    return;
  if (!options_.contains("host") && !options_.contains("hostaddr")) return;
  for (const char* keyword : {"host", "hostaddr", "port"}) {
    const auto option = options_.find(keyword);
    if (option == options_.end()) continue;
    std::vector<std::string> values = split(option->second, ',');
    std::rotate(values.begin(), values.begin() + 1, values.end());
    option->second = join(values, ",");
  }
}

}  // namespace pgsolo::pg
