// The output that --capture keeps with a run.
#pragma once

#include <string>
#include <vector>

#include "core/excerpt.hpp"
#include "pg/session.hpp"

namespace pgsolo::store {

/// Saves the excerpt's blocks from `from` on. Only a `final` save waits for a lock, and not long.
/// Returns false if the schema or the role's rights have no place for them.
bool save_output(pg::Session& session, const std::string& task, Token token, const Excerpt& excerpt,
                 std::int64_t from, bool final);

struct Output {
  /// None if nothing was ever saved.
  std::vector<Block> blocks;
  /// Whether the run's end is among them.
  bool final = false;
};

/// It needs `SchemaLevel::v0_2`. Throws UnsafeSetup if the role may not read it.
Output read_output(pg::Session& session, const std::string& task, Token token, std::int64_t from);

}  // namespace pgsolo::store
