// The line of waiters. It decides who goes first, and has no part in keeping runs apart.
#pragma once

#include <string>
#include <vector>

#include "core/lease.hpp"
#include "pg/session.hpp"

namespace pgsolo::pg {

/// Takes the last place on each of the waiter's keys, and returns it. A `latest` waiter replaces
/// the older ones of its task.
WallTime join_line(Session& session, const Lease& waiter);

/// Shows that the waiter is alive.
void keep_place(Session& session, const Lease& waiter);
void leave_line(Session& session, const Lease& waiter);

/// Removes the places that have lapsed. A `latest` one stays for a day: if its launcher thaws, it
/// must learn that it was replaced, and not come back as the newest.
void drop_lapsed_places(Session& session, const std::vector<std::string>& keys);

/// Notifies the first other waiter for each set of keys that includes one of this lease's.
Query wake_statement(const Lease& lease);

/// Notifies the launchers that have been told to stop, or replaced.
Query wake_ended_statement(const std::string& key);

}  // namespace pgsolo::pg
