// pgsolo's lock for a C++ program, with no child process.
//
// A Lock excludes other Locks and `pgsolo run` of the same task, through the same lease.
//
// IT CANNOT STOP YOUR CODE. The launcher kills its command when the lease is lost; a Lock can only
// tell you. Once the stop token has fired, another host may begin when the grace has passed. So
// check the stop token often, or call `pgsolo.fence(task, token)` in each transaction that writes.
//
// The library installs no signal handler, never forks, and prints nothing. A held Lock has one
// connection, two threads that block all signals, and about a dozen descriptors, most of them set
// aside for reconnecting. Don't use it in a forked child.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <type_traits>

namespace pgsolo {

/// Bad input, a database that can't be reached, or an unsafe set-up. Busy is not an error.
class LockError : public std::runtime_error {
 public:
  LockError(int code, const std::string& message) : std::runtime_error(message), code_(code) {}

  /// What the launcher would exit with: 64, 69, 70 or 78.
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  int code_;
};

struct LockOptions {
  /// How long the lock counts as held with no word from the database. At least a second.
  std::chrono::milliseconds lease = std::chrono::seconds{60};
  /// How long your code has to stop, once the stop token has fired.
  std::chrono::milliseconds grace = std::chrono::seconds{10};
  /// Shown to whoever finds the task busy.
  std::string note{};
  /// Work through a transaction pooler, on the lease alone.
  bool pooled = false;
  /// Gets the launcher's warnings, such as `async-failover`, from any thread. It must not throw.
  std::function<void(const std::string& id, const std::string& message)> on_warning{};
  /// Your word that every failover keeps all commits, so that no promotion is waited out.
  bool lossless_failover = false;
  /// As `--namespace`: the task is called `NAME/TASK`. Empty for none.
  std::string name_space{};
};

enum class LockResult {
  ran,           ///< the function returned with the lock still held
  busy,          ///< it was not called: the task is held or paused
  already_done,  ///< it was not called: the once-key has succeeded before
  lost,          ///< the lock was lost before the call or during it, so the once-key isn't done
  unrecorded,    ///< as `ran`, but the database stayed away, so the once-key may run again
};

class Lock {
 public:
  /// Empty if the task is busy or paused. `conninfo` is a URL or a libpq connection string, and
  /// an empty one means libpq's defaults. Throws LockError.
  ///
  /// If the last holder has died, or the server was promoted, this blocks until that holder's
  /// lease and grace have certainly passed. After a promotion, it counts as busy if that would take
  /// longer than our own.
  static std::optional<Lock> try_acquire(const std::string& conninfo, const std::string& task,
                                         const LockOptions& options = {});

  /// Waits in line until the deadline, also for a database that is down.
  static std::optional<Lock> try_acquire_until(const std::string& conninfo, const std::string& task,
                                               std::chrono::steady_clock::time_point deadline,
                                               const LockOptions& options = {});
  static std::optional<Lock> try_acquire_for(const std::string& conninfo, const std::string& task,
                                             std::chrono::milliseconds timeout,
                                             const LockOptions& options = {});

  Lock(Lock&& other) noexcept;
  Lock& operator=(Lock&& other) noexcept;

  /// Releases. The run is recorded as failed if an exception is passing.
  ~Lock();

  /// False once the stop token has fired or the lease has run out, and after a release or a move.
  [[nodiscard]] bool held() const noexcept;

  /// The fencing token, which grows with every run of the task. 0 after a release or a move.
  [[nodiscard]] std::int64_t token() const noexcept;

  /// Fires when the lease is lost, and at `pgsolo stop`. Its callbacks run on the thread that
  /// renews, so they must be quick, and must not release the lock.
  [[nodiscard]] std::stop_token stop_token() const noexcept;

  /// Frees the task. If the database is away, this tries for up to the lease.
  void release() noexcept;

 private:
  class Holding;
  explicit Lock(std::unique_ptr<Holding> holding);
  friend LockResult with_lock(const std::string& conninfo, const std::string& task,
                              const std::function<void(const Lock&)>& function,
                              const std::optional<std::string>& once_key,
                              const LockOptions& options);

  std::unique_ptr<Holding> holding_;
};

/// Calls `function` under the lock, if the task is free. With a once-key, it is called until one
/// call has returned, as with `--once`. An exception releases the lock and passes on.
LockResult with_lock(const std::string& conninfo, const std::string& task,
                     const std::function<void(const Lock&)>& function,
                     const std::optional<std::string>& once_key = std::nullopt,
                     const LockOptions& options = {});

/// The same for a function that takes no argument, and so can't learn of a lost lease.
template <typename Function>
  requires std::is_invocable_v<Function&> LockResult with_lock(
      const std::string& conninfo, const std::string& task, Function&& function,
      const std::optional<std::string>& once_key = std::nullopt, const LockOptions& options = {}) {
    return with_lock(
        conninfo, task,
        std::function<void(const Lock&)>([&function](const Lock& /*lock*/) { function(); }),
        once_key, options);
  }

}  // namespace pgsolo
