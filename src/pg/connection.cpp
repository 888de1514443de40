#include "pg/connection.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <mutex>

#include "os/clock.hpp"
#include "os/signals.hpp"

namespace pgsolo::pg {

/// A thread that is given up while it connects keeps this alive until it has finished.
struct Connection::Shared {
  void open(const std::string& conninfo) {
    const std::lock_guard lock(mutex);
    try {
      link = std::make_unique<Link>(conninfo);
      // libpq may close its own descriptor at any error, and the number may then be reused.
      socket = os::Fd(os::check(::fcntl(link->socket(), F_DUPFD_CLOEXEC, 0), "dup"));
    } catch (...) {
      error = std::current_exception();
    }
  }

  void watch() {
    while (os::wait_readable({closed.fd(), timer.fd()}, never) == timer.fd()) {
      const std::lock_guard lock(mutex);
      if (!os::readable(timer.fd())) continue;
      if (os::now() < limit.deadline && !os::readable(limit.interrupt)) {
        set_timer();
        continue;
      }
      cut = true;
      timer.set(never);
      ::shutdown(socket.get(), SHUT_RDWR);
    }
  }

  void begin_call(Limit given) {
    const std::lock_guard lock(mutex);
    limit = given;
    set_timer();
  }

  /// Returns whether the socket was shut down.
  bool end_call() {
    const std::lock_guard lock(mutex);
    timer.set(never);
    return cut;
  }

  void set_timer() {
    timer.set(std::min(limit.deadline, os::now() + std::chrono::milliseconds{250}));
  }

  os::Event opened;
  os::Event closed;
  os::Timer timer;
  std::mutex mutex;
  std::unique_ptr<Link> link;
  std::exception_ptr error;
  os::Fd socket;
  Limit limit;
  bool cut = false;
};

Connection::Connection(const std::string& conninfo, Limit limit)
    : shared_(std::make_shared<Shared>()) {
  thread_ = os::start_thread([shared = shared_, conninfo] {
    shared->open(conninfo);
    shared->opened.raise();
    if (shared->socket) shared->watch();
  });
  if (os::wait_readable({shared_->opened.fd(), limit.interrupt}, limit.deadline) !=
      shared_->opened.fd()) {
    shared_->closed.raise();
    thread_.detach();
    throw NoAnswer();
  }
  std::unique_lock lock(shared_->mutex);
  if (shared_->error) {
    lock.unlock();
    thread_.join();
    std::rethrow_exception(shared_->error);
  }
}

Connection::~Connection() {
  shared_->closed.raise();
  shared_->link.reset();
  thread_.join();
}

Table Connection::within(Limit limit, const std::function<Table(Link&)>& call) {
  shared_->begin_call(limit);
  try {
    Table table = call(link());
    shared_->end_call();
    return table;
  } catch (...) {
    if (shared_->end_call()) throw NoAnswer();
    throw;
  }
}

Table Connection::execute(const std::string& sql, Limit limit) {
  return within(limit, [&sql](Link& link) { return link.execute(sql); });
}

Link& Connection::link() const { return *shared_->link; }

}  // namespace pgsolo::pg
