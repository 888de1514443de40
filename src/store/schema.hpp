// The schema grows by additions that older programs don't notice, so that all can share it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pg/session.hpp"

namespace pgsolo::store {

/// Each is some statements of PL/pgSQL.
using Additions = std::vector<std::string_view>;

/// The files of src/store/schema/additions, in order.
const Additions& all_additions();

/// What a database has. A release makes all of its additions in one transaction, so there is one
/// level for each release. Each level has all that the ones before it have.
enum class SchemaLevel {
  none,
  v0_1,
  v0_2,
  /// Or that of a later release which lets this one work beside it.
  v0_3,
  /// That of a later release which doesn't. A run that has its lease may still finish on it.
  too_new,
  current = v0_3,
};

SchemaLevel read_schema_level(pg::Session& session);

/// For a statement that reads the columns of schema_version.sql beside its own.
SchemaLevel to_schema_level(const pg::Row& row);

class SchemaTooNew : public UnsafeSetup {
 public:
  SchemaTooNew();
};

/// For a command that is of no use below this level. Returns false if there is no schema at all.
/// Throws UnsafeSetup if it is too old, and SchemaTooNew.
bool require(pg::Session& session, SchemaLevel needed);

inline bool has_schema(pg::Session& session) { return require(session, SchemaLevel::v0_1); }

/// Runs statements that need this level. Empty if the schema is older, or if the role has no rights
/// on the newer tables, as when an older release's `init --grant` has let it in since the upgrade.
std::optional<pg::Rows> transact_with(pg::Session& session, SchemaLevel needed,
                                      const std::vector<pg::Query>& queries);

/// Creates the schema if there is none. Safe from any number of hosts at once.
/// Throws SchemaTooNew, or UnsafeSetup if the role may not create it.
void ensure_schema(pg::Session& session);

enum class Upgrade {
  not_needed,
  done,
  not_allowed,
  /// A lock wasn't to be had at once, and nothing has changed.
  gave_way,
};

/// Makes the additions that the schema lacks, all or none.
Upgrade try_upgrade(pg::Session& session, const Additions& additions = all_additions());

/// The same, but it asks first whether there is anything to do.
Upgrade upgrade_if_outdated(pg::Session& session);

/// One statement that creates the schema, or upgrades it.
std::string schema_sql(const Additions& additions = all_additions());

/// For a superuser or the database's owner: gives the role an empty schema to fill.
std::string create_schema_sql(const std::string& role);

/// Statements that let a role run tasks, call the functions for applications, and dump the schema.
std::string grant_sql(const std::string& role, SchemaLevel level = SchemaLevel::current);

/// Runs them. Throws BadInput if there is no such role, and UnsafeSetup if they had no effect.
void grant(pg::Session& session, const std::string& role);

}  // namespace pgsolo::store
