#include "service/output.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "calendar/zone.hpp"
#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/outlet.hpp"
#include "os/signals.hpp"
#include "report/json.hpp"

namespace pgsolo::service {
namespace {

using namespace std::chrono_literals;

/// With the name in front, this still fits the 4096 bytes that a pipe takes in one piece.
constexpr std::size_t longest_line = 3800;
constexpr std::size_t pipe_capacity = 65536;

constexpr Duration stalled_after = 5s;
constexpr std::size_t largest_backlog = std::size_t{1} << 20U;
constexpr Duration longest_linger = 1min;

}  // namespace

JobStreams::JobStreams(std::string name, const std::string& input, bool json)
    : name_(std::move(name)),
      json_(json),
      input_(os::check(::memfd_create("input", MFD_CLOEXEC), "memfd_create")),
      streams_{{{STDOUT_FILENO, os::make_pipe(), ""}, {STDERR_FILENO, os::make_pipe(), ""}}} {
  os::write_all(input_.get(), input);
  ::lseek(input_.get(), 0, SEEK_SET);
  // The guard is forked next, and the thread must be at rest by then.
  thread_.run([] {});
  thread_.wait();
}

std::array<int, 3> JobStreams::fds() const {
  return {input_.get(), streams_[0].pipe.second.get(), streams_[1].pipe.second.get()};
}

void JobStreams::give_to(const os::Account& account) const {
  for (const int fd : fds()) os::check(::fchown(fd, account.uid, account.gid), "fchown");
}

void JobStreams::follow_survivors() {
  for (Stream& stream : streams_) stream.pipe.second.close();
  while (streams_[0].pipe.first || streams_[1].pipe.first) {
    os::wait_readable({streams_[0].pipe.first.get(), streams_[1].pipe.first.get()}, never);
    for (Stream& stream : streams_) {
      if (!os::readable(stream.pipe.first.get()) || read_from(stream)) continue;
      if (!stream.pending.empty()) emit(stream, stream.pending);
      stream.pipe.first.close();
    }
  }
}

void JobStreams::start() {
  thread_.run([this] { relay(); });
}

void JobStreams::finish() {
  finished_.raise();
  thread_.wait();
  // So that the output comes before the message about the end.
  os::Outlet::drain_all(1s);
}

void JobStreams::relay() {
  // One more read after the end empties a pipe.
  for (bool last = false; !last;) {
    last = os::wait_readable(
               {finished_.fd(), streams_[0].pipe.first.get(), streams_[1].pipe.first.get()},
               never) == finished_.fd();
    for (Stream& stream : streams_) {
      if (os::readable(stream.pipe.first.get())) read_from(stream);
      if (last && !stream.pending.empty()) emit(stream, std::exchange(stream.pending, {}));
    }
  }
}

bool JobStreams::read_from(Stream& stream) {
  std::string bytes(pipe_capacity, '\0');
  const ssize_t got = ::read(stream.pipe.first.get(), bytes.data(), bytes.size());
  if (got > 0) stream.pending.append(bytes, 0, static_cast<std::size_t>(got));
  std::string_view rest = stream.pending;
  for (std::size_t end = 0;
       (end = rest.find('\n')) != std::string_view::npos || rest.size() > longest_line;) {
    const bool whole = end <= longest_line;
    if (!whole) end = longest_line;
    // Not in the middle of a character.
    while (!whole && end > longest_line - 3 && static_cast<unsigned char>(rest[end]) >> 6U == 2)
      --end;
    emit(stream, rest.substr(0, end));
    rest.remove_prefix(end + (whole ? 1 : 0));
  }
  stream.pending = std::string(rest);
  return got > 0;
}

void JobStreams::emit(const Stream& stream, std::string_view line) {
  std::string text =
      json_ ? fmt::format(R"({{"time":"{}","level":"info","stream":"{}","task":{},"message":{}}})",
                          calendar::format_utc_precisely(os::wall_now()),
                          stream.destination == STDOUT_FILENO ? "stdout" : "stderr",
                          report::json_string(name_), report::json_string(line))
            : fmt::format("{}: {}", name_, line);
  os::Outlet& outlet = os::Outlet::of(stream.destination);
  outlet.drain(pipe_capacity, stalled_after);
  if (!outlet.put(std::move(text) + '\n', largest_backlog)) dropped_ = true;
}

bool JobStreams::linger(bool stopping) const {
  const os::SignalQueue quit({SIGTERM, SIGQUIT});
  const Instant until = os::now() + longest_linger;
  while (!os::Outlet::drain_all(2s)) {
    if (stopping || os::now() >= until || os::wait_readable({quit.fd()}, os::now() + 100ms) >= 0)
      return false;
  }
  return !dropped_;
}

}  // namespace pgsolo::service
