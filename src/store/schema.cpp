#include "store/schema.hpp"

#include "core/text.hpp"
#include "pg/errors.hpp"
#include "store/sql.hpp"

namespace pgsolo::store {

void refuse_newer(std::int64_t version, const Migrations& steps) {
  if (version > std::ssize(steps)) {
    throw UnsafeSetup(
        fmt::format("the schema pgsolo is at version {}, newer than the version {} that this "
                    "pgsolo knows; upgrade pgsolo on this host",
                    version, steps.size()));
  }
}

const Migrations& migrations() {
  static const Migrations all{
#include "migrations.inc"
  };
  return all;
}

std::int64_t schema_version(pg::Session& session) {
  try {
    const pg::Rows rows = session.transact({{sql::schema_version}});
    return rows.empty() ? 0 : rows.front().integer("version");
  } catch (const pg::SqlError& error) {
    if (error.state() != pg::state::undefined_table) throw;
    return 0;
  }
}

bool has_schema(pg::Session& session) {
  const std::int64_t version = schema_version(session);
  refuse_newer(version, migrations());
  if (version != 0 && version < std::ssize(migrations())) {
    throw UnsafeSetup(
        fmt::format("the schema pgsolo is at the older version {}; run: pgsolo init", version));
  }
  return version != 0;
}

void ensure_schema(pg::Session& session, const Migrations& steps) {
  const std::int64_t version = schema_version(session);
  refuse_newer(version, steps);
  if (version < std::ssize(steps)) session.transact({pg::utility(schema_sql(steps))});
}

std::string schema_sql(const Migrations& steps) {
  // IF NOT EXISTS would race with other first runs, and asks for the privilege even when the
  // schema is there. The lock's key spells "pgsolo".
  std::string sql = R"(DO $pgsolo$
BEGIN
PERFORM pg_advisory_xact_lock(1885827951, 27759);
IF NOT EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = 'pgsolo') THEN
  CREATE SCHEMA pgsolo;
END IF;
IF NOT EXISTS (SELECT FROM pg_catalog.pg_tables
               WHERE schemaname = 'pgsolo' AND tablename = 'schema_version') THEN
  CREATE TABLE pgsolo.schema_version (version integer NOT NULL);
  INSERT INTO pgsolo.schema_version VALUES (0);
END IF;
)";
  for (std::size_t version = 1; version <= steps.size(); ++version) {
    sql += fmt::format(
        "\nIF (SELECT version FROM pgsolo.schema_version) < {} THEN\n{}\nUPDATE "
        "pgsolo.schema_version SET version = {};\nEND IF;\n",
        version, steps[version - 1], version);
  }
  return sql + "END\n$pgsolo$";
}

std::string grant_sql(const std::string& role) {
  const std::string to = fmt::format(" TO {}", pg::quote_identifier(role));
  return fmt::format(
      "GRANT USAGE ON SCHEMA pgsolo{};\nGRANT SELECT ON pgsolo.schema_version{};\nGRANT SELECT, "
      "INSERT, UPDATE, DELETE ON pgsolo.task, pgsolo.lease, pgsolo.run, pgsolo.once,\n  "
      "pgsolo.timeline, pgsolo.request{};\nGRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA pgsolo{}",
      to, to, to, to);
}

void grant(pg::Session& session, const std::string& role) {
  try {
    const pg::Rows rows =
        session.transact({pg::utility(grant_sql(role)), {sql::check_grant, {{"role", role}}}});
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
