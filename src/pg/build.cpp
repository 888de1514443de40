#include "pg/build.hpp"

#include <libpq-fe.h>
#include <openssl/crypto.h>

#include "core/text.hpp"

namespace pgsolo::pg {

// src/static has the other definition, so that both programs are linked from the same objects.
__attribute__((weak)) bool is_static_build() { return false; }

std::string describe_build() {
  const std::vector<std::string> openssl = split(::OpenSSL_version(OPENSSL_VERSION), ' ');
  return fmt::format(
      "{}; libpq {}.{}, {}", is_static_build() ? "static, with no Kerberos or LDAP" : "dynamic",
      ::PQlibVersion() / 10000, ::PQlibVersion() % 10000, openssl.at(0) + ' ' + openssl.at(1));
}

}  // namespace pgsolo::pg
