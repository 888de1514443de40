// Keeps a static glibc and OpenSSL from loading the host's shared objects, which would crash them.
#include <nss.h>

#include <initializer_list>

namespace {

/// The host's nsswitch.conf may name plug-ins, as for a uid that /etc/passwd doesn't have.
__attribute__((constructor)) void use_built_in_lookups() {
  for (const char* database : {"passwd", "group", "initgroups", "services"})
    ::__nss_configure_lookup(database, "files");
  ::__nss_configure_lookup("hosts", "files dns");
}

}  // namespace

/// The linker puts this in dlopen's place. The host's openssl.cnf may name providers and engines.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void* __wrap_dlopen(const char* /*file*/, int /*mode*/) { return nullptr; }
