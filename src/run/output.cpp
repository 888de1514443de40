#include "run/output.hpp"

#include <unistd.h>

#include <system_error>

namespace pgsolo::run {

Output::Output(os::Relay* relay, const pg::Target& target, std::int64_t capture, Reporter& reporter)
    : reporter_(reporter), relay_(relay) {
  if (capture == 0) return;
  capture_.emplace(target, capture);
  if (relay_ == nullptr) relay_ = &pass_through_.emplace().relay();
}

void Output::redirect(os::Command& command) const {
  if (relay_ == nullptr) return;
  command.streams[STDOUT_FILENO] = relay_->input(STDOUT_FILENO);
  command.streams[STDERR_FILENO] = relay_->input(STDERR_FILENO);
}

std::vector<int> Output::pause() {
  if (relay_ == nullptr) return {};
  relay_->finish();
  return relay_->outputs();
}

// Between runs too, as hooks write there, and processes that a command has left.
void Output::resume() {
  if (relay_ != nullptr) relay_->start();
}

void Output::begin(const Lease& run) {
  if (!capture_) return;
  relay_->finish();
  capture_->begin(run);
  relay_->start([&capture = *capture_](std::string_view bytes) { capture.append(bytes); });
}

void Output::end(Finished& finished, store::Ledger& ledger, const std::function<bool()>& give_up) {
  // Starting again passes on what the command has written, and ends the tap.
  resume();
  if (capture_ && finished.result.shown()) finished.output = capture_->end(ledger);
  if (!pass_through_) return;
  survivors_ = survivors_ || finished.ending.survivors;
  const bool stopped = finished.ending.cause != guard::Cause::none;
  pass_through_->await_readers([&] { return stopped || give_up(); }, reporter_);
}

void Output::close() {
  pause();
  if (!pass_through_ || !survivors_) return;
  try {
    pass_through_->detach();
  } catch (const std::system_error& error) {
    reporter_.warn(
        "daemon", std::string("what is left running loses its stdout and stderr: ") + error.what());
  }
}

}  // namespace pgsolo::run
