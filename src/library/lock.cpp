#include "pgsolo/lock.hpp"

#include <atomic>
#include <cerrno>

#include "core/duration.hpp"
#include "core/text.hpp"
#include "os/clock.hpp"
#include "pg/errors.hpp"
#include "protocol/task_claimant.hpp"
#include "run/lease_client.hpp"

namespace pgsolo {
namespace {

using namespace std::chrono_literals;

protocol::Request request_for(const std::string& task, const LockOptions& options) {
  const auto longest = std::chrono::floor<std::chrono::milliseconds>(longest_lease);
  if (options.lease < 0s || options.lease > longest || options.lease < shortest_lease ||
      options.grace < 0s || options.grace > longest) {
    throw BadInput(
        fmt::format("the lease must be at least 1s, and neither it nor the grace longer than {}",
                    format_duration(longest_lease)));
  }
  return {
      .task = qualify(options.name_space.empty() ? "" : namespace_prefix(options.name_space), task),
      .terms = {options.lease, options.grace},
      .attachment = options.pooled ? protocol::Attachment::pooled : protocol::Attachment::dedicated,
      .lossless_failover = options.lossless_failover,
      .owner = run::this_process(program_invocation_short_name, printable(options.note))};
}

protocol::Request pooled_if(bool pooled, protocol::Request request) {
  if (pooled) request.attachment = protocol::Attachment::pooled;
  return request;
}

template <typename Body>
auto with_public_errors(const Body& body) {
  try {
    return body();
  } catch (const Failure& failure) {
    throw LockError(failure.code(), failure.what());
  } catch (const pg::SqlError& error) {
    const Failure failure = pg::explain(error);
    throw LockError(failure.code(), failure.what());
  } catch (const std::system_error& error) {
    throw LockError(exit_code::internal, error.what());
  }
}

}  // namespace

class Lock::Holding : public Reporter {
 public:
  Holding(const std::string& conninfo, protocol::Request request, const LockOptions& options)
      : request_(pooled_if(pg::Target(conninfo).says_pooled(), std::move(request))),
        on_warning_(options.on_warning),
        client_(pg::Target(conninfo), request_, *this) {}

  ~Holding() override { release(std::uncaught_exceptions() > exceptions_before_); }

  std::optional<protocol::Refusal> acquire() {
    protocol::TaskClaimant claimant;
    protocol::Acquired acquired = client_.acquire(claimant, client_.new_run_id(), -1);
    if (auto* refusal = std::get_if<protocol::Refusal>(&acquired)) return std::move(*refusal);
    grant_ = std::get<protocol::Grant>(std::move(acquired));
    deadline_ = grant_.deadline;
    client_.hooks.on_renewed = [this](Instant deadline) {
      // Once `held` may have been false, it stays so.
      if (held()) deadline_ = deadline;
      if (deadline_.load() != deadline) end(Outcome::lost);
    };
    client_.hooks.on_lost = [this](const std::string& /*reason*/) { end(Outcome::lost); };
    client_.hooks.on_stop_request = [this](const std::string& /*who*/) { end(Outcome::stopped); };
    holding_ = true;
    client_.start_renewing(grant_, false);
    return std::nullopt;
  }

  LockResult release(bool failed, bool began = true) noexcept {
    if (!std::exchange(holding_, false)) return LockResult::busy;
    const Instant ended_at = os::now();
    Outcome outcome = failed ? Outcome::failed : Outcome::succeeded;
    if (!held()) outcome = cut_short_as_;
    try {
      const Duration timeout = outcome == Outcome::lost ? 2s : request_.terms.lease;
      const bool recorded =
          client_.release(grant_, {.outcome = outcome, .began = began}, ended_at, timeout, -1);
      if (outcome == Outcome::lost || outcome == Outcome::stopped) return LockResult::lost;
      return recorded ? LockResult::ran : LockResult::unrecorded;
    } catch (...) {
      return LockResult::unrecorded;
    }
  }

  void warn(std::string_view id, const std::string& message) override {
    if (wants(id)) on_warning_(std::string(id), message);
  }
  [[nodiscard]] bool wants(std::string_view id) const override {
    return on_warning_ &&
           !(request_.lossless_failover && (id == "async-failover" || id == "timeline"));
  }

  [[nodiscard]] bool held() const {
    return !stop_.stop_requested() && os::now() < deadline_.load();
  }
  [[nodiscard]] Token token() const { return grant_.token; }
  [[nodiscard]] std::stop_token stop_token() const { return stop_.get_token(); }

 private:
  void end(Outcome outcome) {
    if (stop_.stop_requested()) return;
    cut_short_as_ = outcome;
    stop_.request_stop();
  }

  protocol::Request request_;
  decltype(LockOptions::on_warning) on_warning_;
  protocol::Grant grant_;
  int exceptions_before_ = std::uncaught_exceptions();
  std::atomic<Instant> deadline_{};
  std::atomic<Outcome> cut_short_as_ = Outcome::lost;
  std::stop_source stop_;
  bool holding_ = false;
  /// Last, so that its thread ends before what the hooks use.
  run::LeaseClient client_;
};

std::optional<Lock> Lock::try_acquire(const std::string& conninfo, const std::string& task,
                                      const LockOptions& options) {
  return with_public_errors([&]() -> std::optional<Lock> {
    auto holding = std::make_unique<Holding>(conninfo, request_for(task, options), options);
    return holding->acquire() ? std::nullopt : std::optional(Lock(std::move(holding)));
  });
}

std::optional<Lock> Lock::try_acquire_for(const std::string& conninfo, const std::string& task,
                                          std::chrono::milliseconds timeout,
                                          const LockOptions& options) {
  return with_public_errors([&]() -> std::optional<Lock> {
    protocol::Request request = request_for(task, options);
    request.wait =
        std::clamp(timeout, 0ms, std::chrono::floor<std::chrono::milliseconds>(longest_duration));
    auto holding = std::make_unique<Holding>(conninfo, std::move(request), options);
    return holding->acquire() ? std::nullopt : std::optional(Lock(std::move(holding)));
  });
}

std::optional<Lock> Lock::try_acquire_until(const std::string& conninfo, const std::string& task,
                                            std::chrono::steady_clock::time_point deadline,
                                            const LockOptions& options) {
  const auto now = std::chrono::steady_clock::now();
  return try_acquire_for(
      conninfo, task, std::chrono::ceil<std::chrono::milliseconds>(std::max(deadline, now) - now),
      options);
}

Lock::Lock(std::unique_ptr<Holding> holding) : holding_(std::move(holding)) {}
Lock::Lock(Lock&& other) noexcept = default;
Lock& Lock::operator=(Lock&& other) noexcept = default;
Lock::~Lock() = default;

bool Lock::held() const noexcept { return holding_ && holding_->held(); }
std::int64_t Lock::token() const noexcept { return holding_ ? value_of(holding_->token()) : 0; }
std::stop_token Lock::stop_token() const noexcept {
  return holding_ ? holding_->stop_token() : std::stop_token{};
}
void Lock::release() noexcept { holding_.reset(); }

LockResult with_lock(const std::string& conninfo, const std::string& task,
                     const std::function<void(const Lock&)>& function,
                     const std::optional<std::string>& once_key, const LockOptions& options) {
  std::unique_ptr<Lock::Holding> holding;
  const std::optional<protocol::Refusal> refusal = with_public_errors([&] {
    protocol::Request request = request_for(task, options);
    if (once_key) {
      request.once = [key = protocol::OnceKey::named(*once_key)](WallTime /*now*/) { return key; };
    }
    holding = std::make_unique<Lock::Holding>(conninfo, std::move(request), options);
    return holding->acquire();
  });
  if (refusal) return protocol::is_done(*refusal) ? LockResult::already_done : LockResult::busy;
  const Lock lock(std::move(holding));
  // The claim's answer may have taken longer than the lease, or this process may have been frozen.
  const bool called = lock.held();
  if (called) function(lock);
  return lock.holding_->release(false, called);
}

}  // namespace pgsolo
