// What the statements that insert into pgsolo.lease have in common.
#pragma once

#include <string>
#include <string_view>

#include "core/lease.hpp"
#include "pg/query.hpp"

namespace pgsolo::pg {

/// The values that `insert_lease_sql` refers to, and `{keys}` as an array.
Values values_of(const Lease& lease);

/// An INSERT up to its FROM. `varying` has expressions for these columns:
/// key, task, token, state, since, once, item, request.
std::string insert_lease_sql(std::string_view varying);

/// Locks the tasks' rows, in an order that can't deadlock. Later statements see all that was
/// committed before.
Query lock_tasks_statement(const std::vector<std::string>& keys);

}  // namespace pgsolo::pg
