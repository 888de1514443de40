#include "store/replication.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "store/sql.hpp"

namespace pgsolo::store {
namespace {

/// The names in a setting such as `ANY 1 (a, "b c")`, in lower case.
std::vector<std::string> listed_names(std::string_view setting) {
  const std::size_t open = setting.find('(');
  if (open != std::string_view::npos)
    setting = setting.substr(open + 1, setting.rfind(')') - open - 1);
  std::vector<std::string> names;
  for (const std::string& name : split(setting, ','))
    names.push_back(lowercase(unquote(trim(name))));
  return names;
}

}  // namespace

Standbys find_standbys(pg::Session& session) {
  const pg::Rows rows = session.transact({{sql::standbys}});
  const std::string setting = rows.at(0).text("setting");
  const std::vector<std::string> listed = listed_names(setting);
  Standbys standbys;
  standbys.commits_wait = !trim(setting).empty();
  for (const pg::Row& row : rows) {
    const std::optional<std::string>& name = row.maybe_text("application_name");
    if (!name) continue;
    const bool waited_for =
        standbys.commits_wait && (contains(listed, "*") || contains(listed, lowercase(*name)));
    (waited_for ? standbys.synchronous : standbys.asynchronous).push_back(*name);
  }
  return standbys;
}

std::string async_failover_problem(const Standbys& standbys) {
  return fmt::format(
      "this primary has an asynchronous standby ({}): a failover to it can lose a finished "
      "once-key, so that the work runs again, and can let two commands overlap if the old primary "
      "stays up. Synchronous replication prevents both, as no commit counts until the standby has "
      "it",
      join(standbys.asynchronous, ", "));
}

std::string async_failover_fix(const Standbys& standbys) {
  if (standbys.commits_wait)
    return "promote only standbys that synchronous_standby_names lists, and add --mute "
           "async-failover";
  return "ALTER SYSTEM SET synchronous_standby_names = '*'; SELECT pg_reload_conf(); -- or accept "
         "the risk with --mute async-failover";
}

}  // namespace pgsolo::store
