#pragma once

#include <string>

#include "core/reporter.hpp"
#include "core/time.hpp"

namespace pgsolo::wording {

/// Says why a wait for the database goes on, once for each outage that is more than a blip.
class OutageNotice {
 public:
  explicit OutageNotice(Reporter& reporter) : reporter_(reporter) {}

  /// For each try that has failed.
  void on_failure(Duration lasted, const std::string& cause);
  void on_contact() { told_ = false; }

 private:
  Reporter& reporter_;
  bool told_ = false;
};

}  // namespace pgsolo::wording
