#include "pg/line.hpp"

#include "core/text.hpp"
#include "pg/lease_row.hpp"

namespace pgsolo::pg {
namespace {

constexpr std::string_view own_place =
    " WHERE key = ANY ({keys}) AND id = {id} AND state = 'waiting'";
constexpr std::string_view alive = "renewed_at > now() - length_us * interval '1 microsecond'";

/// A place that is lost in a crash is taken again, so the write needn't wait for the disk.
Query no_flush() { return {"SET LOCAL synchronous_commit = off", {}}; }

}  // namespace

WallTime join_line(Session& session, const Lease& waiter) {
  Values values = values_of(waiter);
  values.emplace("owner", describe(waiter.owner));
  std::vector<Query> statements{lock_tasks_statement(waiter.keys)};
  if (waiter.latest) {
    statements.push_back(
        {"UPDATE pgsolo.lease SET ended_by = {owner} WHERE key = {key} AND state = 'waiting' AND "
         "latest AND ended_by IS NULL AND id <> {id}",
         values});
    statements.push_back(wake_ended_statement(waiter.key));
  }
  statements.push_back({fmt::format("{}{}", insert_lease_sql(R"(key, name, 0, 'waiting',
             (SELECT greatest(clock_timestamp(), max(since) + interval '1 microsecond')
              FROM pgsolo.lease WHERE key = ANY ({keys}) AND state = 'waiting'), NULL, NULL, NULL)"),
                                    R"(
      FROM pgsolo.task WHERE key = ANY ({keys})
      ON CONFLICT (key, id, token) DO UPDATE SET renewed_at = now() RETURNING since)"),
                        values});
  return session.transact(statements).at(0).time("since");
}

void keep_place(Session& session, const Lease& waiter) {
  session.transact({no_flush(),
                    {fmt::format("UPDATE pgsolo.lease SET renewed_at = now(){}", own_place),
                     values_of(waiter)}});
}

void leave_line(Session& session, const Lease& waiter) {
  session.transact({no_flush(),
                    {fmt::format("DELETE FROM pgsolo.lease{}", own_place), values_of(waiter)},
                    wake_statement(waiter)});
}

void drop_lapsed_places(Session& session, const std::vector<std::string>& keys) {
  session.transact(
      {no_flush(),
       {fmt::format("DELETE FROM pgsolo.lease WHERE key = ANY ({{keys}}) AND state = 'waiting' AND "
                    "NOT {} AND (NOT latest OR renewed_at < now() - interval '1 day')",
                    alive),
        {{"keys", keys}}}});
}

Query wake_statement(const Lease& lease) {
  return {fmt::format("SELECT pg_notify({}{}{}{}", Session::channel_of_id, R"(, '') FROM (
        SELECT DISTINCT ON (keys) id FROM pgsolo.lease
        WHERE key = ANY ({keys}) AND state = 'waiting' AND id <> {id} AND ended_by IS NULL AND )",
                      alive, R"(
        ORDER BY keys, since, id) AS first)"),
          {{"keys", lease.keys}, {"id", lease.id}},
          "wake",
          true};
}

Query wake_ended_statement(const std::string& key) {
  return {
      .text = fmt::format(
          "SELECT pg_notify({}, '') FROM pgsolo.lease WHERE key = {{key}} AND ended_by IS NOT NULL",
          Session::channel_of_id),
      .values = {{"key", key}},
      .hint = true};
}

}  // namespace pgsolo::pg
