#pragma once

#include <functional>
#include <optional>

#include "run/capture.hpp"
#include "run/finished.hpp"
#include "run/pass_through.hpp"

namespace pgsolo::run {

/// The way of a launcher's output: straight to its own streams, or through a relay that may
/// capture.
class Output {
 public:
  /// `relay` may be null. `capture` is in bytes, and 0 for none.
  Output(os::Relay* relay, const pg::Target& target, std::int64_t capture, Reporter& reporter);

  void redirect(os::Command& command) const;

  /// Around the fork of a guard, which must close the descriptors that `pause` returns.
  std::vector<int> pause();
  void resume();

  void begin(const Lease& run);

  /// Whether the command's output is only good once pgsolo has passed it on.
  [[nodiscard]] bool passes_through() const { return pass_through_.has_value(); }

  /// For a command that has exited 0, before the release. Waits until its output has been passed
  /// on, or until `give_up`. Returns why it has not been, or nothing.
  std::string deliver(const std::function<bool()>& give_up);

  /// After the release: saves what was captured, and puts that into `finished`.
  void end(Finished& finished, store::Ledger& ledger);

  /// Gives the next command or hook a fresh start after a write has failed. Returns whether that
  /// took new pipes, which need `redirect` and a new guard.
  bool recover();

  /// As `deliver`, for what a failed command or a hook has printed. It only tells of a loss.
  void flush(const std::function<bool()>& give_up);

  /// Whether `close` will fork, for processes that a command has left. No connection may be open
  /// then.
  [[nodiscard]] bool has_survivors() const { return survivors_; }

  /// Once the guard has gone.
  void close();

 private:
  void tell_of_loss(int error);

  Reporter& reporter_;
  os::Relay* relay_;
  std::optional<Capture> capture_;
  /// For a job that captures, and has no relay of its own.
  std::optional<PassThrough> pass_through_;
  bool survivors_ = false;
};

}  // namespace pgsolo::run
