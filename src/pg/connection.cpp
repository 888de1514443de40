#include "pg/connection.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include "os/thread.hpp"

namespace pgsolo::pg {

Watchdog::Watchdog() : thread_(os::start_thread([this] { serve(); })) {}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    timer_.set(Instant{});
  }
  thread_.join();
}

Table Watchdog::within(int socket, Limit limit, const std::function<Table()>& call) {
  std::unique_lock lock(mutex_);
  const auto watch = watches_.insert(watches_.end(), {socket, limit});
  set_timer();
  lock.unlock();
  const auto was_cut = [&] {
    lock.lock();
    const bool cut = watch->cut;
    watches_.erase(watch);
    set_timer();
    return cut;
  };
  Table table;
  try {
    table = call();
  } catch (...) {
    if (was_cut()) throw NoAnswer();
    throw;
  }
  was_cut();
  return table;
}

void Watchdog::serve() {
  for (;;) {
    os::wait_readable({timer_.fd()}, never);
    const std::lock_guard lock(mutex_);
    if (closing_) return;
    if (!os::readable(timer_.fd())) continue;
    for (Watch& watch : watches_) {
      if (os::now() < watch.limit.deadline && !os::readable(watch.limit.interrupt)) continue;
      watch.cut = true;
      ::shutdown(watch.socket, SHUT_RDWR);
    }
    set_timer();
  }
}

void Watchdog::set_timer() {
  Instant next = never;
  for (const Watch& watch : watches_) {
    if (!watch.cut)
      next = std::min({next, watch.limit.deadline, os::now() + std::chrono::milliseconds{250}});
  }
  timer_.set(next);
}

Connection::Connection(const std::string& conninfo, std::shared_ptr<Watchdog> watchdog)
    : watchdog_(std::move(watchdog)),
      link_(conninfo),
      socket_(os::check(::fcntl(link_.socket(), F_DUPFD_CLOEXEC, 0), "dup")) {}

Table Connection::within(Limit limit, const std::function<Table(Link&)>& call) {
  return watchdog_->within(socket_.get(), limit, [&] { return call(link_); });
}

Table Connection::execute(const std::string& sql, Limit limit) {
  return within(limit, [&sql](Link& link) { return link.execute(for_the_primary + sql); });
}

}  // namespace pgsolo::pg
