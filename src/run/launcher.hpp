#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "core/expectation.hpp"
#include "guard/guard.hpp"
#include "os/relay.hpp"
#include "protocol/attempts.hpp"
#include "run/finished.hpp"
#include "run/health_check.hpp"
#include "run/lease_client.hpp"
#include "run/output.hpp"
#include "run/supervise.hpp"

namespace pgsolo::run {

/// What to run, and how to treat it.
struct Job {
  guard::Plan plan;
  OnSignal on_signal = OnSignal::forward;
  /// What to record of the task, if anything.
  std::optional<Expectation> expectation;
  /// If set, the command and its hooks write to this, and the launcher starts and finishes it.
  os::Relay* relay = nullptr;
  /// How many bytes of output to keep with each run. 0 is for none.
  std::int64_t capture = 0;
  /// A script that says whether the command is well, if any, and how often to ask.
  std::string health;
  Duration health_every{0};
  /// Scripts for after the release. An empty one is left out.
  std::string on_success;
  std::string on_failure;
  std::function<void(const std::string& state)> on_waiting;
  std::function<void(const protocol::Grant&)> on_started;
};

using Launched = std::variant<Finished, protocol::Refusal>;

/// The one path that run, lead, cron and work all take: acquire, start, renew, supervise,
/// release. It takes over the process's signals, so there is one launcher in a process.
class Launcher : private protocol::Runner {
 public:
  Launcher(pg::Target target, const protocol::Request& request, Job job,
           const os::InheritedSignals& inherited, Reporter& reporter);

  ~Launcher() override;

  /// Runs the command if the claimant gets a lease, again while a once-key is to be retried, and
  /// then its hook. A launcher that may wait also outwaits a shortage of processes or descriptors.
  Launched launch(protocol::Claimant& claimant);

  /// Sleeps, unless a signal asks the launcher to end.
  void rest(Duration duration);

  /// The signal that has asked the launcher to end, if one has.
  [[nodiscard]] const std::optional<os::Signal>& quit_signal() const { return quit_signal_; }
  [[nodiscard]] bool keyboard_interrupt() const { return keyboard_interrupt_; }

  /// For reading between runs.
  store::Ledger& ledger() { return client_.ledger(); }

 private:
  std::variant<protocol::Ran, protocol::Refusal> run_once() override;
  bool rest_before_retry(std::int64_t attempt, Duration pause) override;
  void tell_of_no_retry(const std::variant<protocol::Refusal, std::string>& why) override;
  void call_hook() override;

  Launched outwait_shortage(protocol::Claimant& claimant);
  Launched try_to_launch(protocol::Claimant& claimant);
  Finished run_command(guard::Guard& guard, protocol::Claimant& claimant,
                       const protocol::Grant& grant);
  Finished supervise_command(guard::Guard& guard, const protocol::Grant& grant, pid_t command);
  [[nodiscard]] std::vector<std::string> variables_for(const protocol::Grant& grant) const;
  void deliver_output(guard::Guard& guard, Finished& finished, const std::atomic<bool>& stopped);
  void recover_output();
  bool gives_up_on_readers();
  bool take_quit_signal();
  void drop_idle_signals();

  /// A copy, as a retry waits on other terms.
  protocol::Request request_;
  Job job_;
  /// That of the launch which is under way, and the last command that has ended.
  protocol::Claimant* claimant_ = nullptr;
  Finished last_;
  /// When the `--timeout` of that command is over.
  Instant timeout_at_ = never;
  const os::InheritedSignals& inherited_;
  Reporter& reporter_;
  /// While no command runs: the signals that end a wait, and those that mean nothing.
  os::SignalQueue quit_signals_;
  os::SignalQueue idle_signals_;
  std::optional<os::Signal> quit_signal_;
  bool keyboard_interrupt_ = false;
  std::optional<HealthCheck> health_;
  Output output_;
  LeaseClient client_;
  /// Goes first, so that on any way out the command has ended before the lock is dropped.
  std::optional<guard::Guard> guard_;
};

}  // namespace pgsolo::run
