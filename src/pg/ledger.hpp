#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/lease.hpp"
#include "pg/session.hpp"
#include "pg/timeline.hpp"

namespace pgsolo::pg {

struct Pause {
  std::string by;
  std::string note;
  WallTime since;
};

/// What a claim needs of a row of `pgsolo.task`.
struct TaskState {
  std::string key;
  std::string name;
  Token token = Token::none;
  /// Empty if it has never been claimed on a promoted server.
  std::string timeline;
  /// Zero if it has never been claimed.
  Duration longest_bound{0};
  std::optional<Pause> pause;
  std::optional<WallTime> period_mark;
  WallTime tidied_at;
};

/// Some tasks and their leases at one moment.
struct Snapshot {
  WallTime now;
  /// By our own clock, after the answer came.
  Instant seen_at;
  std::string timeline;
  /// When the server started. Two standbys that are promoted in turn get the same timeline.
  WallTime server;
  std::vector<TaskState> tasks;
  std::vector<Lease> leases;
};

/// A key, with its task's name unless it is an application's key.
struct Subject {
  std::string key;
  std::string name;
};

std::vector<std::string> keys_of(const std::vector<Subject>& subjects);

struct OnceState {
  bool known = false;
  bool done = false;
  std::int64_t attempts = 0;
};

/// A session on a database that has the schema. The statements that change the ledger are in
/// claim.hpp, line.hpp, finish.hpp and queue.hpp.
class Ledger {
 public:
  Ledger(Target target, SessionOptions options, Reporter& reporter)
      : session_(std::move(target), std::move(options), reporter) {}

  /// As `Session::connect`. It creates or upgrades the schema, and the first time it warns of
  /// what could break the promise.
  bool connect();

  /// Adds the rows of tasks that have none. Waiters behind `place` in the line are left out.
  Snapshot read(const std::vector<Subject>& subjects, std::optional<WallTime> place);

  std::vector<Lease> runs_on(const std::vector<std::string>& keys);
  OnceState read_once(const TaskName& task, const std::string& key);

  /// The database's time when `connect` first succeeded.
  [[nodiscard]] std::optional<WallTime> first_contact() const { return first_contact_; }

  [[nodiscard]] Session& session() { return session_; }

  /// It is known to work once `read` has.
  [[nodiscard]] const std::string& timeline_sql() const { return timeline_sql_; }

 private:
  Rows read_rows(std::vector<Query> statements, const Values& values);

  Session session_;
  std::string timeline_sql_ = usual_timeline_sql();
  bool timeline_probed_ = false;
  std::optional<WallTime> first_contact_;
};

/// Reads the columns of `pgsolo.lease`.
Lease to_lease(const Row& row);

/// Reads the columns that `pgsolo.lease` and `pgsolo.run` have for it.
Owner to_owner(const Row& row);

/// Reads the columns `paused_at`, `paused_by` and `pause_note`.
std::optional<Pause> to_pause(const Row& row);

Query create_task_statement(const Subject& subject);

}  // namespace pgsolo::pg
