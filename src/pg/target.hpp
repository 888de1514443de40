#pragma once

#include <map>
#include <string>

#include "core/time.hpp"

namespace pgsolo::pg {

/// Where the database is: a URL, `key=value` pairs or a database's name, completed by libpq's
/// own variables and files.
class Target {
 public:
  /// Throws BadInput, with a message that shows none of the text.
  explicit Target(const std::string& text);

  /// `connect_timeout` applies to each host, unless the user has set one.
  [[nodiscard]] std::string conninfo(const std::string& application_name,
                                     const std::string& session_attributes,
                                     Duration connect_timeout) const;

  /// Tries another host first from now on, for when the first one has gone silent.
  void rotate_hosts();

  [[nodiscard]] bool has_password() const {
    return options_.contains("password") || options_.contains("sslpassword");
  }

 private:
  std::map<std::string, std::string> options_;
};

}  // namespace pgsolo::pg
