#pragma once

#include <optional>
#include <string>

#include "pg/session.hpp"
#include "web/activity_cache.hpp"
#include "web/address.hpp"
#include "web/http.hpp"
#include "web/settings.hpp"

namespace pgsolo::web {

/// The routes. Safe from several threads.
class Site {
 public:
  explicit Site(Settings settings) : settings_(std::move(settings)) {}

  /// Empty if it takes the database.
  [[nodiscard]] std::optional<Response> answer_at_once(const Address& address) const;

  /// Throws BadInput, NotFound, and what the session does.
  Response answer(const Address& address, pg::Session& session);

  /// Says what went wrong, in the form that the address asks for.
  [[nodiscard]] Response problem(const Address& address, Code code,
                                 const std::string& message) const;

 private:
  Settings settings_;
  ActivityCache activity_;
};

}  // namespace pgsolo::web
