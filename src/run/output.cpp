#include "run/output.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

namespace pgsolo::run {

Output::Output(os::Relay* relay, const pg::Target& target, std::int64_t capture, Reporter& reporter)
    : reporter_(reporter), relay_(relay) {
  if (capture == 0) return;
  capture_.emplace(target, capture);
  if (relay_ == nullptr) relay_ = &pass_through_.emplace(reporter).relay();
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

std::string Output::deliver(const std::function<bool()>& give_up) {
  if (!pass_through_) return "";
  relay_->finish();
  const int error = pass_through_->await_readers(give_up);
  if (error == 0) return "";
  return error == ETIME ? "nothing read it in time" : std::strerror(error);
}

void Output::end(Finished& finished, store::Ledger& ledger) {
  // Starting again passes on what the command has written, and ends the tap.
  resume();
  if (capture_ && finished.result.shown()) finished.output = capture_->end(ledger);
  if (pass_through_) survivors_ = survivors_ || finished.ending.survivors;
}

bool Output::recover() {
  if (!pass_through_) return false;
  relay_->finish();
  tell_of_loss(pass_through_->take_error());
  const bool replaced = relay_->replace_closed_pipes();
  resume();
  return replaced;
}

void Output::flush(const std::function<bool()>& give_up) {
  if (!pass_through_) return;
  relay_->finish();
  tell_of_loss(pass_through_->await_readers(give_up));
  resume();
}

void Output::tell_of_loss(int error) {
  if (error == ETIME) {
    reporter_.warn("log-stalled", "nothing reads the end of the command's output");
  } else if (error != 0 && error != EPIPE) {
    // A reader such as head goes on purpose, and the command has failed by itself.
    reporter_.say(Level::error,
                  std::string("can't pass on the command's output: ") + std::strerror(error));
  }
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
