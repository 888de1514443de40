#include "cli/commands.hpp"
#include "report/table.hpp"
#include "store/schema.hpp"

namespace pgsolo::cli {

int init_command(const Context& context) {
  const std::vector<std::string> roles =
      context.options.read_all("grant", [](const std::string& role) {
        check_name(role, "the role");
        return role;
      });
  if (context.options.flag("print-sql")) {
    std::string script =
        fmt::format("BEGIN ISOLATION LEVEL READ COMMITTED;\n{};\n", store::schema_sql());
    for (const std::string& role : roles) script += store::grant_sql(role) + ";\n";
    report::print(script + "COMMIT;\n");
    return exit_code::ok;
  }

  pg::Session session = context.connect(pg::Access::write);
  store::ensure_schema(session);
  context.log.say(Level::state, fmt::format("the schema pgsolo in database {} is at version {}",
                                            session.server().database, store::migrations().size()));
  for (const std::string& role : roles) {
    store::grant(session, role);
    context.log.say(Level::state, fmt::format("role {} may run tasks", role));
  }
  return exit_code::ok;
}

}  // namespace pgsolo::cli
