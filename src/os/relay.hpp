#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "os/fd.hpp"
#include "os/thread.hpp"

namespace pgsolo::os {

/// Pipes for a command's stdout and stderr, and a thread that hands on what comes through them.
class Relay {
 public:
  /// `stream` is STDOUT_FILENO or STDERR_FILENO, and no bytes mean that this is all for now. If it
  /// returns false, the pipe is closed under the command.
  using Sink = std::function<bool(int stream, std::string_view bytes)>;
  using Tap = std::function<void(std::string_view bytes)>;

  /// If they are `merged`, both go through stderr's pipe, which keeps their order.
  Relay(Sink sink, bool merged);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() { finish(); }

  /// For the command.
  [[nodiscard]] int input(int stream) const;

  /// No other process may keep these open.
  [[nodiscard]] std::vector<int> outputs() const;

  /// Until `finish`, `tap` sees the bytes too.
  void start(Tap tap = {});

  /// Hands on what has been written so far, and stops.
  void finish();
  [[nodiscard]] bool finishing() const { return readable(finished_.fd()); }

  /// While it is finished: replaces the pipes that were closed under a command, and returns whether
  /// there were any. `input` then gives other descriptors.
  bool replace_closed_pipes();

  /// Hands on the output of processes that live on, in this thread, until the last has closed its
  /// streams. The guard must have gone.
  void follow_survivors();

 private:
  struct Pipe {
    int stream = 0;
    std::pair<Fd, Fd> ends;
  };

  void serve();
  void pass_on(Pipe& pipe);

  Sink sink_;
  Tap tap_;
  std::array<Pipe, 2> pipes_;
  Event finished_;
  SpareThread thread_;
};

}  // namespace pgsolo::os
