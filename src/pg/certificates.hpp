#pragma once

#include "pg/target.hpp"

namespace pgsolo::pg {

/// What to tell libpq so that it trusts the host's own certificate authorities: for
/// `sslrootcert=system`, which it knows only since version 16, and for `verify-full` with no file
/// of its own. `given` has all that libpq would use. Throws a Failure.
Parameters trust_the_system(const Parameters& given);

}  // namespace pgsolo::pg
