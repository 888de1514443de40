#include "os/thread.hpp"

#include <system_error>

#include "os/signals.hpp"

namespace pgsolo::os {

std::thread start_thread(std::function<void()> body) {
  const SignalBlock inherited_by_the_thread(all_signals());
  try {
    return std::thread(std::move(body));
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "start a thread");
  }
}

SpareThread::SpareThread() : thread_(start_thread([this] { serve(); })) {}

SpareThread::~SpareThread() {
  wait();
  run([this] { closing_ = true; });
  thread_.join();
}

void SpareThread::run(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  task_ = std::move(task);
  changed_.notify_all();
}

void SpareThread::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !task_; });
}

void SpareThread::serve() {
  std::unique_lock lock(mutex_);
  while (!closing_) {
    changed_.wait(lock, [this] { return task_ != nullptr; });
    lock.unlock();
    task_();
    lock.lock();
    task_ = nullptr;
    changed_.notify_all();
  }
}

}  // namespace pgsolo::os
