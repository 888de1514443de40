#include "scheduler/skips.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "core/text.hpp"

namespace pgsolo::scheduler {
namespace {

/// Small enough to be written in one piece.
struct PackedSkip {
  calendar::Seconds firing;
  Duration retention{0};
  std::array<char, longest_name + 1> task{};
  std::array<char, 295> reason{};
};

}  // namespace

Skips::Skips(report::Log& log) : log_(log), pipe_(os::make_pipe()) {
  for (const int end : {pipe_.first.get(), pipe_.second.get()})
    os::check(::fcntl(end, F_SETFL, O_NONBLOCK), "O_NONBLOCK");
  ::fcntl(pipe_.second.get(), F_SETPIPE_SZ, 1 << 20);
}

void Skips::add(const Firing& firing, const std::string& reason) const {
  // It is no firing of the schedule, and stays open for other hosts.
  if (firing.triggered())
    return log_.warn("missed-firing", fmt::format("the trigger of {} did not run here: {}",
                                                  in_quotes(firing.entry->job.name), reason));
  PackedSkip packed{firing.time, firing.entry->request.retention};
  firing.entry->job.name.copy(packed.task.data(), packed.task.size() - 1);
  report::redact(reason).copy(packed.reason.data(), packed.reason.size() - 1);
  const bool kept = ::write(pipe_.second.get(), &packed, sizeof packed) > 0;

  log_.set_task(firing.entry->job.name);
  log_.warn("missed-firing",
            fmt::format("skipped the firing of {}: {}{}", format_utc(firing.time), reason,
                        kept ? "" : "; pgsolo events won't show this one"));
  log_.set_task("");
}

std::vector<Skip> Skips::take() const {
  std::vector<Skip> skips;
  for (PackedSkip packed;
       skips.size() < 100 && ::read(pipe_.first.get(), &packed, sizeof packed) > 0;)
    skips.push_back(
        {packed.task.data(), packed.firing, printable(packed.reason.data()), packed.retention});
  return skips;
}

}  // namespace pgsolo::scheduler
