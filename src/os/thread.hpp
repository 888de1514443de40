#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace pgsolo::os {

/// A thread that no signal is delivered to. Throws std::system_error if there is none to be had.
std::thread start_thread(std::function<void()> body);

/// A thread that is started ahead, so that it is there when it is needed.
class SpareThread {
 public:
  SpareThread();
  SpareThread(const SpareThread&) = delete;
  SpareThread& operator=(const SpareThread&) = delete;
  ~SpareThread();

  /// Has it call `task`, which must not throw. The last one must have been waited for.
  void run(std::function<void()> task);
  void wait();

  /// Returns once the thread has started, after which it is safe to fork.
  void await_rest() {
    run([] {});
    wait();
  }

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> task_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace pgsolo::os
