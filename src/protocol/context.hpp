#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "protocol/events.hpp"
#include "protocol/ledger.hpp"

namespace pgsolo::protocol {

/// The machine that a launcher runs on.
class Host {
 public:
  Host() = default;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  virtual ~Host() = default;

  virtual Instant now() = 0;
  /// The same for all processes whose `now` is the same clock. Empty if that can't be told.
  virtual std::string clock_id() = 0;
  virtual std::uint64_t random() = 0;
  virtual bool is_ancestor(std::int64_t pid) = 0;
  virtual void tell(const Event& event) = 0;
};

/// All that the protocol can reach.
struct Context {
  const Request& request;
  Ledger& ledger;
  Host& host;
};

/// Makes some calls to the ledger, and returns the cause if one fails.
template <typename Calls>
std::optional<std::string> failure_of(const Calls& calls) {
  try {
    calls();
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

}  // namespace pgsolo::protocol
