#include "web/endpoint.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "core/failure.hpp"
#include "core/text.hpp"
#include "pg/target.hpp"

namespace pgsolo::web {

Endpoint Endpoint::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const std::optional<std::int64_t> port = parse_integer(text.substr(colon + 1));
  if (!port || !std::in_range<std::uint16_t>(*port) ||
      (text.find(':') != colon && !text.starts_with('['))) {
    throw BadInput(fmt::format(
        "{} is not an address to listen on; write one like 127.0.0.1:7432 or [::1]:7432",
        in_quotes(text)));
  }
  std::string name = colon == std::string_view::npos ? "127.0.0.1" : host_part(text);
  if (name.empty()) name = "0.0.0.0";
  const std::vector<std::string> addresses = pg::addresses_of(name);
  if (addresses.empty()) throw BadInput(fmt::format("there is no host called {}", in_quotes(name)));
  const auto ipv4 = std::find_if(addresses.begin(), addresses.end(),
                                 [](const std::string& each) { return !contains(each, ":"); });
  return {name, ipv4 == addresses.end() ? addresses.front() : *ipv4,
          static_cast<std::uint16_t>(*port)};
}

std::string Endpoint::str() const {
  return fmt::format("{}:{}", contains(address, ":") ? '[' + address + ']' : address, port);
}

bool is_loopback(const std::string& address) {
  in_addr ipv4{};
  return address == "::1" ||
         (address.starts_with("127.") && ::inet_pton(AF_INET, address.c_str(), &ipv4) == 1);
}

std::string host_part(std::string_view authority) {
  std::string_view host = authority.starts_with('[') ? authority.substr(1, authority.find(']') - 1)
                                                     : authority.substr(0, authority.find(':'));
  if (host.ends_with('.')) host.remove_suffix(1);
  return lowercase(host);
}

}  // namespace pgsolo::web
