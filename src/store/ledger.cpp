// The ledger's connection.
#include "store/ledger.hpp"

#include "core/text.hpp"
#include "os/fd.hpp"
#include "store/replication.hpp"
#include "store/sql.hpp"

namespace pgsolo::store {

bool Ledger::connect() {
  if (!session_.connect()) return false;
  try {
    if (first_contact_) {
      if (session_.pinned())
        session_.transact({{sql::end_stale_backends, {{"name", session_.application_name()}}}});
      return true;
    }
    const Standbys standbys =
        session_.server().has_wal_senders ? find_standbys(session_) : Standbys{};
    first_contact_ = session_.server().time;
    if (!standbys.asynchronous.empty()) {
      session_.reporter().warn("async-failover",
                               fmt::format("{}. Fix: {}", async_failover_problem(standbys),
                                           async_failover_fix(standbys)));
    }
  } catch (...) {
    session_.disconnect();
    throw;
  }
  return true;
}

bool Ledger::interrupted() const { return os::readable(interrupt_); }

void Ledger::set_limit(Instant deadline, bool interruptible) {
  session_.set_limit({deadline, interruptible ? interrupt_ : -1});
}

}  // namespace pgsolo::store
