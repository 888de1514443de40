#include "os/relay.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <string>

namespace pgsolo::os {

Relay::Relay(Sink sink, bool merged)
    : sink_(std::move(sink)),
      pipes_{{{STDOUT_FILENO, merged ? std::pair<Fd, Fd>() : make_pipe()},
              {STDERR_FILENO, make_pipe()}}} {
  thread_.await_rest();
}

int Relay::input(int stream) const {
  return pipes_.at(stream == STDOUT_FILENO && pipes_[0].ends.second ? 0 : 1).ends.second.get();
}

std::vector<int> Relay::outputs() const {
  return {pipes_[0].ends.first.get(), pipes_[1].ends.first.get()};
}

void Relay::start(Tap tap) {
  finish();
  finished_.clear();
  tap_ = std::move(tap);
  thread_.run([this] { serve(); });
}

void Relay::finish() {
  finished_.raise();
  thread_.wait();
  tap_ = {};
}

void Relay::serve() {
  // One more read after the end empties a pipe.
  for (bool last = false; !last;) {
    last = wait_readable({finished_.fd(), pipes_[0].ends.first.get(), pipes_[1].ends.first.get()},
                         never) == finished_.fd();
    for (Pipe& pipe : pipes_) {
      pass_on(pipe);
      if (last) sink_(pipe.stream, "");
    }
  }
}

void Relay::pass_on(Pipe& pipe) {
  Fd& source = pipe.ends.first;
  int waiting = 0;
  if (!readable(source.get()) || ::ioctl(source.get(), FIONREAD, &waiting) < 0) return;
  std::string bytes(static_cast<std::size_t>(waiting), '\0');
  bytes.resize(static_cast<std::size_t>(
      std::max<ssize_t>(0, ::read(source.get(), bytes.data(), bytes.size()))));
  if (tap_) tap_(bytes);
  if (!sink_(pipe.stream, bytes) || bytes.empty()) source.close();
}

bool Relay::replace_closed_pipes() {
  bool replaced = false;
  for (Pipe& pipe : pipes_) {
    if (pipe.ends.first || !pipe.ends.second) continue;
    pipe.ends = make_pipe();
    replaced = true;
  }
  return replaced;
}

void Relay::follow_survivors() {
  finished_.clear();
  for (Pipe& pipe : pipes_) pipe.ends.second.close();
  while (pipes_[0].ends.first || pipes_[1].ends.first) {
    wait_readable(outputs(), never);
    for (Pipe& pipe : pipes_) pass_on(pipe);
  }
}

}  // namespace pgsolo::os
