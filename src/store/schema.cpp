#include "store/schema.hpp"

#include "core/text.hpp"
#include "pg/errors.hpp"
#include "store/sql.hpp"

namespace pgsolo::store {

const Additions& all_additions() {
  static const Additions all{
#include "additions.inc"
  };
  return all;
}

SchemaState to_schema_state(const pg::Row& row) {
  return {row.integer("version"), row.integer("additions")};
}

SchemaState read_schema(pg::Session& session) {
  try {
    return to_schema_state(session.transact({{sql::schema_version}}).at(0));
  } catch (const pg::SqlError& error) {
    if (error.state() != pg::state::undefined_table) throw;
    return {};
  }
}

SchemaTooNew::SchemaTooNew(std::int64_t version)
    : UnsafeSetup(fmt::format("the schema pgsolo is at version {}, newer than the version {} that "
                              "this pgsolo knows; upgrade pgsolo on this host",
                              version, known_version)) {}

bool has_schema(pg::Session& session) {
  const SchemaState schema = read_schema(session);
  if (schema.too_new()) throw SchemaTooNew(schema.version);
  return schema.version != 0;
}

bool require(pg::Session& session, Addition addition) {
  const SchemaState schema = read_schema(session);
  if (schema.too_new()) throw SchemaTooNew(schema.version);
  if (schema.version != 0 && !schema.has(addition))
    throw UnsafeSetup("the schema pgsolo is too old for this; as its owner, run: pgsolo init");
  return schema.version != 0;
}

std::optional<pg::Rows> transact_with(pg::Session& session, Addition addition,
                                      const std::vector<pg::Query>& queries) {
  if (!read_schema(session).has(addition)) return std::nullopt;
  try {
    return session.transact(queries);
  } catch (const pg::MissingPrivilege&) {
    return std::nullopt;
  }
}

void ensure_schema(pg::Session& session) {
  if (has_schema(session)) return;
  try {
    session.transact({pg::utility(schema_sql())});
  } catch (const pg::MissingPrivilege& error) {
    throw UnsafeSetup(fmt::format("{}; or give the role a schema of its own, in SQL: {}",
                                  error.what(), create_schema_sql(session.server().role)));
  }
}

Upgrade try_upgrade(pg::Session& session, const Additions& additions) {
  if (!session.transact({{sql::may_upgrade}}).at(0).flag("allowed")) return Upgrade::not_allowed;
  try {
    // The script's own limit doesn't cover the wait for another host that is upgrading.
    session.transact(
        {pg::utility("SET LOCAL lock_timeout = '1s'"), pg::utility(schema_sql(additions))},
        pg::OnConflict::fail);
    return Upgrade::done;
  } catch (const pg::SqlError& error) {
    if (!pg::is_conflict(error)) throw;
    return Upgrade::gave_way;
  } catch (const pg::MissingPrivilege&) {
    return Upgrade::not_allowed;
  }
}

std::string schema_sql(const Additions& additions) {
  constexpr std::string_view install{
#include "install.inc"
  };
  constexpr std::string_view version_1{
#include "version_1.inc"
  };
  std::string steps;
  for (std::size_t made = 0; made < additions.size(); ++made)
    steps +=
        fmt::format("\nIF additions_made <= {} THEN\n{}\nEND IF;\n", made, trim(additions[made]));
  const std::string counted =
      replace_all(trim(install), "@COUNT@", std::to_string(additions.size()));
  return replace_all(replace_all(counted, "@VERSION_1@", version_1), "@ADDITIONS@", steps);
}

std::string create_schema_sql(const std::string& role) {
  const bool plain = role.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
  return "CREATE SCHEMA pgsolo AUTHORIZATION " + (plain ? role : pg::quote_identifier(role));
}

std::string grant_sql(const std::string& role, const SchemaState& schema) {
  std::string tables =
      "pgsolo.task, pgsolo.lease, pgsolo.run, pgsolo.once, pgsolo.timeline, pgsolo.request";
  if (schema.has(Addition::failovers)) tables += ",\n     pgsolo.sighting, pgsolo.bound";
  if (schema.has(Addition::schedules)) tables += ", pgsolo.schedule, pgsolo.scheduler";
  if (schema.has(Addition::events)) tables += ", pgsolo.event";
  if (schema.has(Addition::output)) tables += ",\n     pgsolo.output";
  if (schema.has(Addition::alerts)) tables += ", pgsolo.channel, pgsolo.told, pgsolo.alert";
  if (schema.has(Addition::steering)) tables += ",\n     pgsolo.retry, pgsolo.trigger";
  return fmt::format(R"(GRANT USAGE ON SCHEMA pgsolo TO {0};
GRANT SELECT ON pgsolo.schema_version TO {0};
GRANT SELECT, INSERT, UPDATE, DELETE
  ON {1} TO {0};
GRANT SELECT ON ALL SEQUENCES IN SCHEMA pgsolo TO {0};
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA pgsolo TO {0})",
                     pg::quote_identifier(role), tables);
}

void grant(pg::Session& session, const std::string& role) {
  try {
    const pg::Rows rows = session.transact(
        {pg::utility(grant_sql(role, read_schema(session))), {sql::check_grant, {{"role", role}}}});
    if (!rows.at(0).flag("granted"))
      throw UnsafeSetup(fmt::format("role {} may not grant this; connect as the schema's owner",
                                    session.server().role));
  } catch (const pg::SqlError& error) {
    if (error.state() != "42704") throw;
    throw BadInput(fmt::format("there is no role {}; first run: CREATE ROLE {} LOGIN",
                               in_quotes(role), pg::quote_identifier(role)));
  }
}

}  // namespace pgsolo::store
