#pragma once

#include <cstdint>
#include <string>

#include "pg/dialer.hpp"

namespace pgsolo::pg {

enum class Pooling { none, session, transaction, statement };

std::string_view name_of(Pooling pooling);

/// Finds the mode of the pooler that `first` goes through, with a second connection. It takes no
/// lock and changes no setting. `backend` is the process that answered `first` last.
///
/// On a busy pool, `session` is a probability: later statements check their backend too.
Pooling probe_pooler(Connection& first, std::int64_t backend, Dialer& dialer, Limit limit);

/// The cause and the fix, for a session pooler or for one that can't hold a lock.
std::string pooler_problem(Pooling pooling);
std::string pooler_fix(Pooling pooling);

}  // namespace pgsolo::pg
