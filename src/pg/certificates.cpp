#include "pg/certificates.hpp"

#include <unistd.h>

#include "core/failure.hpp"
#include "core/text.hpp"
#include "os/host.hpp"

namespace pgsolo::pg {
namespace {

bool is_readable(const std::string& path) { return ::access(path.c_str(), R_OK) == 0; }

/// Empty if there is none.
std::string find_bundle() {
  if (const std::optional<std::string> chosen = os::environment("SSL_CERT_FILE")) return *chosen;
  // Debian, Alpine and Arch; Red Hat, in two places; SUSE; and OpenSSL's own.
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (is_readable(path)) return path;
  }
  return "";
}

/// Whether libpq's default file is there, readable or not.
bool has_own_roots() {
  std::optional<std::string> home = os::environment("HOME");
  if (!home) home = os::find_account(os::user_name()).value_or(os::Account{}).home;
  return !home->empty() && ::access((*home + "/.postgresql/root.crt").c_str(), F_OK) == 0;
}

}  // namespace

Parameters trust_the_system(const Parameters& given) {
  const auto value = [&given](const char* name) {
    return given.contains(name) ? given.at(name) : "";
  };
  const std::string mode = value("sslmode");
  const bool asked = value("sslrootcert") == "system";
  if (!asked && (mode != "verify-full" || !value("sslrootcert").empty() || has_own_roots()))
    return {};
  // Anyone can get a certificate from a public authority, so only the name in it proves anything.
  if (mode != "verify-full" && mode != "prefer")
    throw BadInput(
        fmt::format("sslrootcert=system needs sslmode=verify-full, and not {}", in_quotes(mode)));
  const std::string bundle = find_bundle();
  if (bundle.empty() && !asked) return {};
  if (bundle.empty()) {
    throw Failure(exit_code::unreachable,
                  "this host has no file of certificate authorities; install ca-certificates, or "
                  "give sslrootcert a file");
  }
  return {{"sslrootcert", bundle}, {"sslmode", "verify-full"}};
}

}  // namespace pgsolo::pg
