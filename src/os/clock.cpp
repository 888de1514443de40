// Deadlines go straight to the kernel: a preloaded library that shifts the time, such as
// libfaketime, would move the clock and the timers by different amounts.
#include "os/clock.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "core/names.hpp"

namespace pgsolo::os {
namespace {

/// All zero disarms a timer.
itimerspec once_at(Instant when) {
  using namespace std::chrono_literals;
  itimerspec setting{};
  if (when == never) return setting;
  const Duration since_boot = std::max(when.time_since_epoch(), Duration{1});
  setting.it_value.tv_sec = since_boot / 1s;
  setting.it_value.tv_nsec = since_boot % 1s / 1ns;
  return setting;
}

void check_call(long result, const char* operation) { check(static_cast<int>(result), operation); }

}  // namespace

Instant now() {
  timespec time{};
  ::syscall(SYS_clock_gettime, CLOCK_BOOTTIME, &time);
  return Instant{std::chrono::seconds{time.tv_sec} + Duration{time.tv_nsec / 1000}};
}

WallTime wall_now() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

std::string clock_id() {
  const auto text_of = [](const char* path) {
    return read_all(Fd(::open(path, O_RDONLY | O_CLOEXEC)).get(), 4096).value_or("");
  };
  const std::string boot = text_of("/proc/sys/kernel/random/boot_id");
  return boot.empty() ? "" : to_hex(hash64(boot + text_of("/proc/self/timens_offsets")));
}

Timer::Timer() : fd_(check(::timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC), "timerfd_create")) {}

std::optional<Timer> Timer::if_possible() {
  Fd fd(::timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC));
  return fd ? std::optional(Timer(std::move(fd))) : std::nullopt;
}

void Timer::set(Instant when) {
  const itimerspec setting = once_at(when);
  check_call(::syscall(SYS_timerfd_settime, fd_.get(), TFD_TIMER_ABSTIME, &setting, nullptr),
             "timerfd_settime");
}

SignalTimer::SignalTimer(int signal) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = signal;
  int id = 0;
  check_call(::syscall(SYS_timer_create, CLOCK_BOOTTIME, &event, &id), "timer_create");
  id_ = id;
}

SignalTimer::~SignalTimer() { ::syscall(SYS_timer_delete, id_); }

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the timer
void SignalTimer::set(Instant when) {
  const itimerspec setting = once_at(when);
  check_call(::syscall(SYS_timer_settime, id_, TIMER_ABSTIME, &setting, nullptr), "timer_settime");
}

}  // namespace pgsolo::os
