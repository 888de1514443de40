#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace pgsolo::test {

struct Event {
  std::string kind;
  std::string name;
  pid_t pid = 0;
  std::int64_t token = 0;
  std::string key;
};

/// Where probes (see probe.cpp) meet, and what they have reported.
class Stage {
 public:
  /// `--` and the command line of a probe.
  [[nodiscard]] Words probe(const std::string& name, const Words& words = {}) const;

  /// Of one kind, in order.
  [[nodiscard]] std::vector<Event> events(const std::string& kind) const;
  [[nodiscard]] Words names(const std::string& kind) const;
  [[nodiscard]] bool saw(const std::string& kind, const std::string& name) const {
    return contains(names(kind), name);
  }
  Event await_start(const std::string& name) const;  // NOLINT(modernize-use-nodiscard)
  void await_starts(std::size_t count) const;

  /// Lets one probe end, or all of them from now on.
  void release(const std::string& name) const { write_text(folder_ / ("release." + name), ""); }
  void release_all() const { write_text(folder_ / "release", ""); }

  /// Whether any process has the file locked. To find out, it takes the lock for an instant, so
  /// no probe may be about to start.
  [[nodiscard]] bool locked(const std::string& file) const;

  [[nodiscard]] std::string operator/(const std::string& name) const { return folder_ / name; }

 private:
  Scratch folder_;
};

/// Kills and reaps all that this process has started, directly or not.
void end_descendants();

}  // namespace pgsolo::test
