#pragma once

#include <array>
#include <list>
#include <map>
#include <memory>
#include <random>
#include <set>

#include "support/network.hpp"
#include "support/stage.hpp"

namespace pgsolo::test {

/// A machine that runs one launcher after another, over its own paths to the servers.
struct Host {
  std::string name;
  /// pgsolo's arguments, and then the probe's.
  Words arguments;
  Words words;
  std::list<Network> paths;
  std::optional<Process> launcher;
};

/// Launchers of every kind that compete on a primary with a standby. Whatever goes wrong throws.
class World {
 public:
  explicit World(std::uint64_t seed);

  /// Lets time pass, restarting launchers that have ended, and checking.
  void run_for(Duration duration);

  /// Checks that no finished key has run again, and asks for more items. The servers must be up.
  void between_faults();

  /// Promotes the standby, and gives the new primary one. If `lose_commits`, the standby has been
  /// cut off for a while. A synchronous primary may be left alive for a while, deposed.
  void fail_over(bool lose_commits, bool leave_alive);

  /// With no more faults: checks that each task runs again, and that each item is accounted for.
  void calm_down();

  std::size_t pick(std::size_t count) { return random_() % count; }
  Duration between(Duration least, Duration most);
  Host& any_host();

  /// Prefers one whose command is running.
  Host& busy_host();

  Postgres& primary() { return *primary_; }
  [[nodiscard]] const Stage& stage() const { return stage_; }
  [[nodiscard]] std::size_t items() const { return items_; }

  static constexpr Duration bound = 1200ms;

 private:
  void add_host(const std::string& name, const Words& arguments, const Words& words);
  void add_standby();
  void restart(Host& host);
  void check();
  void check_tokens() const;
  void check_keys();
  void enqueue();

  std::mt19937_64 random_;
  Stage stage_;
  /// The servers take turns at these two addresses, which all hosts know.
  std::array<Port, 2> ports_;
  std::unique_ptr<Postgres> primary_;
  std::unique_ptr<Postgres> standby_;
  std::optional<Network> replication_;
  std::list<Host> hosts_;
  std::set<std::string> finished_keys_;
  std::size_t items_ = 0;
  Instant began_ = os::now();
};

}  // namespace pgsolo::test
