#include "pg/statements.hpp"

#include "core/text.hpp"

namespace pgsolo::pg {

bool Statements::recurs(const Query& query) {
  return query.use != Use::seldom && !prepared(query) &&
         !names_.try_emplace(query.statement.text).second;
}

bool Statements::prepared(const Query& query) const {
  const auto found = names_.find(query.statement.text);
  return found != names_.end() && !found->second.empty();
}

std::string Statements::prepare(const Statement& statement) {
  const std::string& name = names_[statement.text] =
      fmt::format("{}_{}", statement.label, ++count_);
  // A parameter for each place, so that each takes its type from there, as a literal would.
  int places = 0;
  return fmt::format("PREPARE {} AS {}", name,
                     expand(statement, [&places](std::string_view /*name*/) {
                       return fmt::format("${}", ++places);
                     }));
}

std::string Statements::render(const Query& query, Link& link) const {
  std::vector<std::string> literals;
  std::string sql = expand(query.statement, [&](std::string_view name) {
    const auto value = query.values.find(name);
    if (value == query.values.end()) throw std::logic_error(fmt::format("no value for {}", name));
    const std::optional<std::string>& text = value->second.text();
    return literals.emplace_back(text ? link.quote(*text) : "NULL");
  });
  if (!prepared(query)) return sql;
  return "EXECUTE " + names_.at(query.statement.text) +
         (literals.empty() ? "" : fmt::format("({})", join(literals, ", ")));
}

}  // namespace pgsolo::pg
