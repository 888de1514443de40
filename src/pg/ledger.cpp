#include "pg/ledger.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "os/clock.hpp"
#include "pg/locks.hpp"
#include "pg/replication.hpp"
#include "pg/schema.hpp"

namespace pgsolo::pg {
namespace {

Snapshot to_snapshot(const Rows& rows) {
  Snapshot snapshot{.seen_at = os::now()};
  for (const Row& row : rows) {
    snapshot.now = std::max(snapshot.now, row.time("now"));
    snapshot.server = row.time("server");
    snapshot.timeline = row.text("server_timeline");
    if (row.maybe_text("id")) snapshot.leases.push_back(to_lease(row));
    const std::string key = row.text("task_key");
    if (std::any_of(snapshot.tasks.begin(), snapshot.tasks.end(),
                    [&key](const TaskState& task) { return task.key == key; }))
      continue;
    snapshot.tasks.push_back({.key = key,
                              .name = row.text("name"),
                              .token = Token{row.integer("task_token")},
                              .timeline = row.text("timeline"),
                              .longest_bound = row.duration("longest_bound_us"),
                              .pause = to_pause(row),
                              .period_mark = row.maybe_time("period_mark"),
                              .tidied_at = row.time("tidied_at")});
  }
  return snapshot;
}

bool has_row(const Snapshot& snapshot, const Subject& subject) {
  return std::any_of(
      snapshot.tasks.begin(), snapshot.tasks.end(), [&subject](const TaskState& task) {
        return task.key == subject.key && (subject.name.empty() || !task.name.empty());
      });
}

}  // namespace

std::vector<std::string> keys_of(const std::vector<Subject>& subjects) {
  std::vector<std::string> keys;
  keys.reserve(subjects.size());
  for (const Subject& subject : subjects) keys.push_back(subject.key);
  return keys;
}

bool Ledger::connect() {
  if (!session_.connect()) return false;
  timeline_sql_ = usual_timeline_sql();
  timeline_probed_ = false;
  try {
    ensure_schema(session_);
    if (first_contact_) {
      if (session_.pinned()) end_own_stale_backends(session_);
      return true;
    }
    const Standbys standbys =
        session_.server().has_wal_senders ? find_standbys(session_) : Standbys{};
    first_contact_ = session_.server().time;
    if (!standbys.asynchronous.empty()) {
      session_.reporter().warn("async-failover",
                               fmt::format("{}. Fix: {}", async_failover_problem(standbys),
                                           async_failover_fix(standbys)));
    }
  } catch (...) {
    session_.disconnect();
    throw;
  }
  return true;
}

Rows Ledger::read_rows(std::vector<Query> statements, const Values& values) {
  statements.push_back({fmt::format("SELECT clock_timestamp() AS now, {}{}", timeline_sql_,
                                    R"( AS server_timeline, pg_postmaster_start_time() AS server,
             t.key AS task_key, t.name, t.token AS task_token, t.timeline, t.longest_bound_us,
             t.paused_at, t.paused_by, t.pause_note, t.period_mark, t.tidied_at, l.*
      FROM pgsolo.task AS t LEFT JOIN pgsolo.lease AS l
        ON l.key = t.key AND (l.state <> 'waiting' OR l.since <= {place})
      WHERE t.key = ANY ({keys}))"),
                        values, "read"});
  return session_.transact(statements);
}

Snapshot Ledger::read(const std::vector<Subject>& subjects, std::optional<WallTime> place) {
  const Values values{{"keys", keys_of(subjects)},
                      {"place", place ? Value(*place) : Value("infinity")}};
  Rows rows;
  try {
    rows = read_rows({}, values);
  } catch (const Unavailable&) {
    throw;
  } catch (const std::runtime_error&) {
    // Most likely the server refuses a function. If it is something else, it will come again.
    if (timeline_probed_) throw;
    timeline_sql_ = find_timeline_sql(session_);
    timeline_probed_ = true;
    rows = read_rows({}, values);
  }
  Snapshot snapshot = to_snapshot(rows);
  std::vector<Query> creations;
  for (const Subject& subject : subjects) {
    if (!has_row(snapshot, subject)) creations.push_back(create_task_statement(subject));
  }
  return creations.empty() ? snapshot : to_snapshot(read_rows(creations, values));
}

std::vector<Lease> Ledger::runs_on(const std::vector<std::string>& keys) {
  std::vector<Lease> runs;
  for (const Row& row : session_.transact(
           {{"SELECT * FROM pgsolo.lease WHERE key = ANY ({keys}) AND state = 'running'",
             {{"keys", keys}}}})) {
    runs.push_back(to_lease(row));
  }
  return runs;
}

OnceState Ledger::read_once(const TaskName& task, const std::string& key) {
  const Rows rows = session_.transact(
      {{"SELECT done, attempts FROM pgsolo.once WHERE task = {task} AND key = {key}",
        {{"task", task.str()}, {"key", key}},
        "once"}});
  return rows.empty()
             ? OnceState{}
             : OnceState{true, rows.front().flag("done"), rows.front().integer("attempts")};
}

Lease to_lease(const Row& row) {
  LeaseState state = LeaseState::running;
  if (row.text("state") == "waiting") state = LeaseState::waiting;
  if (row.text("state") == "ended") state = LeaseState::ended;
  return {.key = row.text("key"),
          .id = {row.text("id")},
          .state = state,
          .task = row.text("task"),
          .keys = split(row.text("keys"), ' '),
          .mode = mode_named(row.text("mode")),
          .slots = row.integer("slots"),
          .token = Token{row.integer("token")},
          .once = row.text("once"),
          .item = row.text("item"),
          .request = row.integer("request"),
          .owner = to_owner(row),
          .since = row.time("since"),
          .waited = row.duration("waited_us"),
          .renewed_at = row.time("renewed_at"),
          .renewals = row.integer("renewals"),
          .length = row.duration("length_us"),
          .bound = row.duration("bound_us"),
          .latest = row.flag("latest"),
          .ended_by = row.text("ended_by")};
}

Owner to_owner(const Row& row) {
  return {row.text("host"), row.text("os_user"), row.integer("pid"), row.text("program"),
          row.text("note")};
}

std::optional<Pause> to_pause(const Row& row) {
  if (!row.maybe_text("paused_at")) return std::nullopt;
  return Pause{row.text("paused_by"), row.text("pause_note"), row.time("paused_at")};
}

Query create_task_statement(const Subject& subject) {
  return {R"(
      INSERT INTO pgsolo.task AS t (key, name, token, timeline, longest_bound_us, is_queue, tidied_at,
                                    succeeded, failed, timed_out, stopped, lost)
      VALUES ({key}, {name}, 0, '', 0, false, now(), 0, 0, 0, 0, 0)
      ON CONFLICT (key) DO UPDATE SET name = coalesce(t.name, excluded.name))",
          {{"key", subject.key}, {"name", null_if_empty(subject.name)}}};
}

}  // namespace pgsolo::pg
