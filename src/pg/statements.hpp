#pragma once

#include <map>
#include <string>

#include "pg/link.hpp"
#include "pg/query.hpp"

namespace pgsolo::pg {

/// Turns queries into SQL for one connection, and knows which of them it has prepared.
class Statements {
 public:
  /// Counts a use, and says whether the query should now be prepared.
  bool recurs(const Query& query);
  [[nodiscard]] bool prepared(const Query& query) const;

  /// A PREPARE statement. Once it is made, `render` relies on it, so if it fails, the connection
  /// must be dropped.
  std::string prepare(const Statement& statement);

  [[nodiscard]] std::string render(const Query& query, Link& link) const;

 private:
  /// By text. The name is empty until the statement is prepared.
  std::map<std::string_view, std::string> names_;
  int count_ = 0;
};

}  // namespace pgsolo::pg
