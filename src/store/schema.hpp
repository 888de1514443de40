#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pg/session.hpp"

namespace pgsolo::store {

/// Entry N takes the schema from version N to version N + 1.
using Migrations = std::vector<std::string_view>;

/// The files of src/pg/schema, built in.
const Migrations& migrations();

/// 0 if there is no schema.
std::int64_t schema_version(pg::Session& session);

/// Throws UnsafeSetup if this program may not use a schema of that version.
void refuse_newer(std::int64_t version, const Migrations& steps = migrations());

/// Whether the schema is there. Throws UnsafeSetup if it is of another version.
bool has_schema(pg::Session& session);

/// Creates or upgrades the schema if need be. Safe from any number of hosts at once.
/// Throws UnsafeSetup if it is newer than `steps`, or if the role may not change it.
void ensure_schema(pg::Session& session, const Migrations& steps = migrations());

/// Statements that bring any older version up to date. They must run in one transaction.
std::string schema_sql(const Migrations& steps = migrations());

/// Statements that let a role run tasks, and call the functions for applications.
std::string grant_sql(const std::string& role);

/// Runs them. Throws BadInput if there is no such role, and UnsafeSetup if they had no effect.
void grant(pg::Session& session, const std::string& role);

}  // namespace pgsolo::store
