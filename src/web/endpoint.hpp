#pragma once

#include <cstdint>
#include <string>

namespace pgsolo::web {

/// Where to listen.
struct Endpoint {
  /// As it was given, and as a numeric address.
  std::string name;
  std::string address;
  /// 0 is for any that is free.
  std::uint16_t port = 0;

  /// Reads `HOST:PORT`, `[IPV6]:PORT`, `:PORT` for all addresses, or `PORT` for loopback. Throws
  /// BadInput.
  static Endpoint parse(std::string_view text);

  /// "127.0.0.1:7432" or "[::1]:7432".
  [[nodiscard]] std::string str() const;
};

/// Whether the text is a numeric address that only this host can reach.
bool is_loopback(const std::string& address);

/// `HOST[:PORT]` without the port, the brackets of IPv6 and a final dot, in lower case.
std::string host_part(std::string_view authority);

}  // namespace pgsolo::web
