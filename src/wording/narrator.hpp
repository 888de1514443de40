#pragma once

#include <string>

#include "core/reporter.hpp"
#include "protocol/events.hpp"
#include "wording/outage_notice.hpp"

namespace pgsolo::wording {

/// Tells a reporter of the protocol's events, each at its level, and a wait only when it changes.
/// A loss and a request to stop are left to whoever knows what became of the command.
class Narrator {
 public:
  Narrator(const protocol::Request& request, Reporter& reporter)
      : request_(request), reporter_(reporter) {}

  void tell(const protocol::Event& event);

  /// What is being waited for, in words that stay the same for as long as that does.
  [[nodiscard]] const std::string& waiting_for() const { return waiting_for_; }

 private:
  void tell_of_wait(const protocol::event::Waiting& waiting);

  const protocol::Request& request_;
  Reporter& reporter_;
  OutageNotice outage_{reporter_};
  std::string waiting_for_;
};

}  // namespace pgsolo::wording
