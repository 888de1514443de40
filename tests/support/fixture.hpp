#pragma once

#include <gtest/gtest.h>

#include <csignal>
#include <list>

#include "support/network.hpp"
#include "support/servers.hpp"
#include "support/stage.hpp"

namespace pgsolo::test {

/// For `EXPECT_TRUE`, with both sides in the message.
testing::AssertionResult has(const std::string& text, const std::string& part);

/// The exit code, and what stderr has in it.
testing::AssertionResult exits(const Exit& exit, int code, const std::string& message = "");

/// Exit 0 and no output.
testing::AssertionResult silent(const Exit& exit);

/// A value of a JSON document as text, by a pointer such as `/0/task`. A string has no quotes.
std::string json_at(const std::string& document, const std::string& pointer);
std::size_t json_size(const std::string& document, const std::string& pointer = "");

/// pgsolo with no database.
Exit offline(const Words& arguments, const Words& variables = {});

/// A test with a server of its own, where pgsolo runs as a role that is no superuser.
/// It fails if any two probes have overlapped.
class EndToEnd : public testing::Test {
 protected:
  void TearDown() override;

  [[nodiscard]] Launch launch(const Words& arguments, const Words& variables = {}) const;
  Exit pgsolo(const Words& arguments,
              const Words& variables = {}) const;  // NOLINT(modernize-use-nodiscard)

  /// A script in which `pgsolo` is on the path.
  Exit shell(const std::string& script) const;  // NOLINT(modernize-use-nodiscard)
  Process& start(const Words& arguments, const Words& variables = {});
  Process& spawn(const Launch& launch);

  /// Starts a run whose command is a probe with this name, and waits for the probe.
  Process& hold(const std::string& name, const Words& arguments, const Words& words = {});

  /// Starts such a run, and waits until it has a place in the line.
  Process& line_up(const std::string& name, const Words& arguments, const Words& words = {});

  /// From now on, each crontab job counts as having had its schedule for years.
  void pretend_jobs_are_old() const;

  /// Moves what is on record of runs, schedules and pauses back by an SQL interval.
  void let_age(const std::string& interval) const;

  /// A `PATH=` with a sendmail that adds its arguments and its input to the stage's file `mail`.
  [[nodiscard]] std::string path_with_sendmail() const;

  /// A field of `status --json` for one task.
  [[nodiscard]] std::string status_of(const std::string& task,
                                      const std::string& field = "health") const;

  [[nodiscard]] std::string advisory_locks() const;
  void terminate_backends(const std::string& condition = "application_name LIKE 'pgsolo%'") const;

  /// The outcomes on record, oldest first, separated by blanks.
  [[nodiscard]] std::string outcomes() const;

  Postgres db;
  Stage stage;
  std::string program = tested_program();
  bool overlap_allowed = false;

 private:
  std::list<Process> processes_;
};

}  // namespace pgsolo::test
