#pragma once

#include <array>
#include <string>

#include "os/fd.hpp"
#include "os/host.hpp"
#include "os/thread.hpp"

namespace pgsolo::service {

/// A job's standard streams. Each line that it writes is passed on with the job's name, in one
/// write, so that lines of jobs which run side by side don't mix.
///
/// A slow reader slows the job down. One that has stalled loses output, or the job would hold its
/// task for ever.
class JobStreams {
 public:
  JobStreams(std::string name, const std::string& input, bool json);
  JobStreams(const JobStreams&) = delete;
  JobStreams& operator=(const JobStreams&) = delete;
  ~JobStreams() { finish(); }

  /// Lets another user open them again, as `> /dev/stdout` does.
  void give_to(const os::Account& account) const;

  /// For `os::Command::streams`.
  [[nodiscard]] std::array<int, 3> fds() const;

  void start();

  /// Passes on what has been written so far.
  void finish();

  /// Passes on the output of processes that live on, until the last has closed its streams. The
  /// guard must have gone.
  void follow_survivors();

  /// Once the task is free, waits a while for a reader that has stalled, but not when the scheduler
  /// is stopping. Returns whether all of the output was passed on.
  [[nodiscard]] bool linger(bool stopping) const;

 private:
  struct Stream {
    int destination = 0;
    std::pair<os::Fd, os::Fd> pipe;
    std::string pending;
  };
  void relay();
  /// Returns false at the end of the stream.
  bool read_from(Stream& stream);
  void emit(const Stream& stream, std::string_view line);

  std::string name_;
  bool json_;
  os::Fd input_;
  std::array<Stream, 2> streams_;
  bool dropped_ = false;
  os::Event finished_;
  os::SpareThread thread_;
};

}  // namespace pgsolo::service
