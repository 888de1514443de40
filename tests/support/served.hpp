#pragma once

#include "support/fixture.hpp"
#include "support/visitor.hpp"

namespace pgsolo::test {

inline testing::AssertionResult answers(const Answer& answer, int code,
                                        const std::string& text = "") {
  return testing::AssertionResult(answer.code == code && contains(answer.body, text))
         << "it answered:\n"
         << answer.head << answer.body;
}

/// A test of `pgsolo serve`.
class Served : public EndToEnd {
 protected:
  /// Later requests go to this one.
  Process& serve(const Words& options = {}) {
    const Words anywhere = contains(options, "--listen") ? Words{} : Words{"--listen", "0"};
    Process& server = start(Words{"serve"} + anywhere + options);
    port = port_of(server);
    return server;
  }

  [[nodiscard]] Answer get(const std::string& target) const {
    return ask(port, request_for(target));
  }

  int port = 0;
};

}  // namespace pgsolo::test
