// The schema grows by additions that older programs don't notice, so that all can share it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pg/session.hpp"

namespace pgsolo::store {

/// The newest `version` that this program may use. It would rise only for a change that older
/// programs must not work beside.
inline constexpr std::int64_t known_version = 1;

/// Each is some statements of PL/pgSQL.
using Additions = std::vector<std::string_view>;

/// The files of src/store/schema/additions, in order.
const Additions& all_additions();

/// How many additions a schema needs for each of these.
enum class Addition : std::int64_t {
  failovers = 3,
  schedules = 4,
  events = 5,
  output = 6,
  alerts = 7,
  steering = 8
};

struct SchemaState {
  /// 0 if there is no schema.
  std::int64_t version = 0;
  /// How many it has had. There may be more than this program knows.
  std::int64_t additions = 0;

  static SchemaState newest() { return {known_version, std::ssize(all_additions())}; }

  [[nodiscard]] bool too_new() const { return version > known_version; }
  [[nodiscard]] bool has(Addition addition) const {
    return additions >= static_cast<std::int64_t>(addition);
  }
  [[nodiscard]] bool outdated() const { return additions < std::ssize(all_additions()); }
};

/// Reads the columns `version` and `additions`.
SchemaState to_schema_state(const pg::Row& row);
SchemaState read_schema(pg::Session& session);

class SchemaTooNew : public UnsafeSetup {
 public:
  explicit SchemaTooNew(std::int64_t version);
};

/// Throws SchemaTooNew.
bool has_schema(pg::Session& session);

/// For a command that is of no use without an addition. Returns false if there is no schema at all.
/// Throws UnsafeSetup.
bool require(pg::Session& session, Addition addition);

/// Runs statements that need an addition. Empty if the schema lacks it, or the role has no rights
/// on its tables, as one that version 0.1's `init --grant` has let in since the upgrade.
std::optional<pg::Rows> transact_with(pg::Session& session, Addition addition,
                                      const std::vector<pg::Query>& queries);

/// Creates the schema if there is none. Safe from any number of hosts at once.
/// Throws SchemaTooNew, or UnsafeSetup if the role may not create it.
void ensure_schema(pg::Session& session);

enum class Upgrade {
  done,
  not_allowed,
  /// A lock wasn't to be had at once, and nothing has changed.
  gave_way,
};

/// Makes the additions that the schema lacks, all or none.
Upgrade try_upgrade(pg::Session& session, const Additions& additions = all_additions());

/// One statement that creates the schema, or upgrades it.
std::string schema_sql(const Additions& additions = all_additions());

/// For a superuser or the database's owner: gives the role an empty schema to fill.
std::string create_schema_sql(const std::string& role);

/// Statements that let a role run tasks, call the functions for applications, and dump the schema.
std::string grant_sql(const std::string& role, const SchemaState& schema = SchemaState::newest());

/// Runs them. Throws BadInput if there is no such role, and UnsafeSetup if they had no effect.
void grant(pg::Session& session, const std::string& role);

}  // namespace pgsolo::store
