#pragma once

#include "support/fixture.hpp"

namespace pgsolo::test {

/// The setting of the fault tests: a holder whose command has a grandchild that ignores TERM, on
/// a network path of its own, and a waiter.
class Scene : public EndToEnd {
 protected:
  static constexpr Duration grace = 1s;
  static constexpr Duration slack = 2s;

  /// How long the kernel may take to tear processes down, and the test to see that.
  static constexpr Duration teardown = 500ms;

  [[nodiscard]] Duration bound() const { return lease + grace; }
  [[nodiscard]] Words terms() const;

  /// Through `network`, unless a URL is given.
  Process& start_holder(const Words& words = {"stubborn", "daemon"}, const Words& options = {},
                        const std::string& url = "");
  Process& start_waiter(const Words& options = {});
  [[nodiscard]] static pid_t guard_of(const Process& launcher);

  /// Marks the moment of the fault, from which the limits count.
  void strike() { struck_at_ = os::now(); }
  void expect_waiter_within(Duration limit);

  /// For a fault that the holder must ride out: it renews again, and nobody else has started.
  void expect_holder_carries_on(const Postgres& server);

  /// The same for any number of holders, which may hold no lock.
  void expect_holder_renews_on(const Postgres& server);

  // The scenes that are played against sabotaged builds too.
  void play_lock_lost_in_a_partition();
  void play_frozen_launcher();
  void play_async_failover(bool task_has_run_before);

  /// A standby that has all commits so far, and gets no more.
  Postgres& add_lagging_standby();

  Duration lease = 2s;
  Network network{db.port()};

 private:
  Instant struck_at_;
  std::list<Network> replication_paths_;
  std::list<Postgres> standbys_;
};

}  // namespace pgsolo::test
