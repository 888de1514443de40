#include "store/output.hpp"

#include "core/text.hpp"
#include "pg/errors.hpp"
#include "store/schema.hpp"
#include "store/sql.hpp"

namespace pgsolo::store {

bool save_output(pg::Session& session, const std::string& task, Token token, const Excerpt& excerpt,
                 std::int64_t from, bool final) {
  std::vector<std::string> positions;
  std::vector<std::string> blocks;
  for (const Block& block : excerpt.blocks(from)) {
    positions.push_back(std::to_string(block.position));
    blocks.push_back(encode_hex(block.bytes));
  }
  const pg::Values values{{"task", task},
                          {"token", token},
                          {"gap_start", excerpt.gap().first},
                          {"gap_end", excerpt.gap().second},
                          {"positions", positions},
                          {"blocks", blocks},
                          {"final", final}};
  try {
    if (read_schema_level(session) < SchemaLevel::v0_2) return false;
    session.transact({{sql::skip_flush},
                      {sql::give_way, {{"limit", final ? "2s" : "100ms"}}},
                      {sql::save_output, values}},
                     pg::OnConflict::fail);
    return true;
  } catch (const pg::MissingPrivilege&) {
    return false;
  }
}

Output read_output(pg::Session& session, const std::string& task, Token token, std::int64_t from) {
  Output output;
  try {
    for (const pg::Row& row :
         session.transact({{sql::output, {{"task", task}, {"token", token}, {"from", from}}}})) {
      output.blocks.push_back({row.integer("position"), decode_hex(row.text("digits"))});
      output.final = row.flag("final");
    }
  } catch (const pg::MissingPrivilege&) {
    throw UnsafeSetup(fmt::format(
        "this role may not read captured output, which can hold secrets; to allow it, run in SQL: "
        "GRANT SELECT ON pgsolo.output TO {}",
        pg::quote_identifier(session.server().role)));
  }
  return output;
}

}  // namespace pgsolo::store
