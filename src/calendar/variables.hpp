#pragma once

#include <map>
#include <string>
#include <vector>

namespace pgsolo::calendar {

/// A crontab's assignments. Its jobs share them, so that a large variable isn't copied for each.
class Variables {
 public:
  /// In the order of the file. Throws BadInput if those in force would be too large.
  void assign(std::size_t line, const std::string& name, const std::string& value);

  /// Those in force at a line, by name.
  [[nodiscard]] std::map<std::string, std::string> at(std::size_t line) const;

 private:
  struct Assignment {
    std::size_t line = 0;
    std::string value;
  };
  std::map<std::string, std::vector<Assignment>> by_name_;
  std::size_t size_ = 0;
};

}  // namespace pgsolo::calendar
