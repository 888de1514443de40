#include "pg/lease_row.hpp"

#include "core/text.hpp"

namespace pgsolo::pg {

Values values_of(const Lease& lease) {
  return {{"id", lease.id},
          {"key", lease.key},
          {"keys", lease.keys},
          {"key_list", join(lease.keys, " ")},
          {"task", lease.task},
          {"token", lease.token},
          {"mode", name_of(lease.mode)},
          {"slots", lease.slots},
          {"latest", lease.latest},
          {"once", null_if_empty(lease.once)},
          {"item", null_if_empty(lease.item)},
          {"request", lease.request},
          {"host", lease.owner.host},
          {"os_user", lease.owner.user},
          {"pid", lease.owner.pid},
          {"program", lease.owner.program},
          {"note", null_if_empty(lease.owner.note)},
          {"since", lease.since},
          {"waited", lease.waited},
          {"length", lease.length},
          {"bound", lease.bound}};
}

std::string insert_lease_sql(std::string_view varying) {
  return fmt::format("{}{}{}", R"(
      INSERT INTO pgsolo.lease (key, task, token, state, since, once, item, request, id, keys, mode, slots, latest,
                                host, os_user, pid, program, note, waited_us, length_us, bound_us, renewals, renewed_at)
      SELECT )",
                     varying, R"(, {id}, {key_list}, {mode}, {slots}, {latest},
             {host}, {os_user}, {pid}, {program}, {note}, {waited}, {length}, {bound}, 0::int8, now() )");
}

Query lock_tasks_statement(const std::vector<std::string>& keys) {
  return {"SELECT FROM pgsolo.task WHERE key = ANY ({keys}) ORDER BY key FOR NO KEY UPDATE",
          {{"keys", keys}},
          "lock_rows"};
}

}  // namespace pgsolo::pg
