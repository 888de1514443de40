#include "pg/statements.hpp"

#include "core/text.hpp"

namespace pgsolo::pg {

bool Statements::recurs(const Query& query) {
  return !query.label.empty() && !prepared(query) && !names_.try_emplace(query.text).second;
}

bool Statements::prepared(const Query& query) const {
  const auto found = names_.find(query.text);
  return found != names_.end() && !found->second.empty();
}

std::string Statements::prepare(const Query& query) {
  const std::string& name = names_[query.text] =
      fmt::format("{}_{}", query.label, to_hex(hash64(query.text)));
  // A parameter for each place, so that each takes its type from there, as a literal would.
  int count = 0;
  return fmt::format("PREPARE {} AS {}", name, expand(query, [&count](const Value& /*value*/) {
                       return fmt::format("${}", ++count);
                     }));
}

std::string Statements::render(const Query& query, Link& link) const {
  std::vector<std::string> literals;
  const std::string sql = expand(query, [&](const Value& value) {
    const std::optional<std::string>& text = value.text();
    return literals.emplace_back(text ? link.quote(*text) : "NULL");
  });
  return prepared(query)
             ? fmt::format("EXECUTE {}({})", names_.at(query.text), join(literals, ", "))
             : sql;
}

}  // namespace pgsolo::pg
