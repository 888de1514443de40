// Debian's libpq.a calls Kerberos and LDAP, of which it has no archives. These stand in for the
// functions that it reaches, and decline in a way that makes libpq show the reason.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "pg/build.hpp"

bool pgsolo::pg::is_static_build() { return true; }

namespace {

using Status = std::uint32_t;
constexpr Status gss_unavailable = 16U << 16U;

struct Buffer {
  std::size_t length;
  const char* value;
};

}  // namespace

extern "C" {

void* GSS_C_NT_HOSTBASED_SERVICE = nullptr;  // NOLINT(readability-identifier-naming)

// With no credentials, libpq doesn't try to encrypt with GSSAPI.
Status gss_acquire_cred() { return gss_unavailable; }

// The first step of a login that the server asks for.
Status gss_import_name(Status* minor) {
  *minor = 0;
  return gss_unavailable;
}

// libpq asks for the text of the major status, and then of the minor one.
Status gss_display_status(Status* /*minor*/, Status status, int /*kind*/, void* /*mechanism*/,
                          Status* more, Buffer* text) {
  const std::string_view words =
      status == gss_unavailable ? "unavailable" : pgsolo::pg::lacks_kerberos;
  *text = {words.size(), words.data()};
  *more = 0;
  return 0;
}

Status gss_release_buffer() { return 0; }

// libpq takes any earlier failure of a lookup for a server that is down, and goes on in silence.
void* ldap_init() { return &GSS_C_NT_HOSTBASED_SERVICE; }
int ldap_set_option() { return 0; }
int ldap_simple_bind() { return 0; }
int ldap_result(void* session, int /*id*/, int /*all*/, void* /*timeout*/, void** answer) {
  *answer = session;
  return 1;
}
int ldap_search_st() { return 1; }
const char* ldap_err2string() { return pgsolo::pg::lacks_ldap.data(); }
int ldap_msgfree() { return 0; }
int ldap_unbind() { return 0; }

// Only a step that has succeeded leads to these.
void gss_delete_sec_context() { std::abort(); }
void gss_init_sec_context() { std::abort(); }
void gss_release_cred() { std::abort(); }
void gss_release_name() { std::abort(); }
void gss_unwrap() { std::abort(); }
void gss_wrap() { std::abort(); }
void gss_wrap_size_limit() { std::abort(); }
void ldap_count_entries() { std::abort(); }
void ldap_first_entry() { std::abort(); }
void ldap_get_values_len() { std::abort(); }
void ldap_value_free_len() { std::abort(); }
}
