#pragma once

#include <string>
#include <string_view>

namespace pgsolo::pg {

/// Whether this is the one file of deploy/portable.
bool is_static_build();

inline constexpr std::string_view lacks_kerberos =
    "the static pgsolo has no Kerberos; use the .deb package";
inline constexpr std::string_view lacks_ldap =
    "the static pgsolo has no LDAP; use the .deb package";

/// "dynamic; libpq 15.18, OpenSSL 3.0.19".
std::string describe_build();

}  // namespace pgsolo::pg
