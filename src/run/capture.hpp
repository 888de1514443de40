#pragma once

#include <mutex>

#include "core/excerpt.hpp"
#include "core/lease.hpp"
#include "os/thread.hpp"
#include "store/ledger.hpp"

namespace pgsolo::run {

/// Keeps an excerpt of a run's output, and saves it as the run goes. That has a thread of its own,
/// and a connection only while it saves, so that it holds up neither the command nor a renewal.
class Capture {
 public:
  Capture(pg::Target target, std::int64_t limit);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { stop_saving(); }

  /// A run that has joined another has no history, so its output is only kept for its hook.
  void begin(const Lease& run);

  /// From any thread. It never waits for the database.
  void append(std::string_view bytes);

  /// After the release: saves the rest on the launcher's connection, or warns that it couldn't.
  /// Returns the excerpt.
  std::string end(store::Ledger& ledger);

 private:
  void keep_saving();
  void stop_saving();
  bool save(pg::Session& session, bool final);

  pg::Target target_;
  std::int64_t limit_;
  Lease run_;
  std::mutex mutex_;
  Excerpt excerpt_{limit_};
  /// How much of the output the database has had.
  std::int64_t saved_ = 0;
  os::Event grown_;
  os::Event ended_;
  os::SpareThread saver_;
};

}  // namespace pgsolo::run
