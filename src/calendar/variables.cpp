#include "calendar/variables.hpp"

#include <algorithm>

#include "core/failure.hpp"

namespace pgsolo::calendar {

void Variables::assign(std::size_t line, const std::string& name, const std::string& value) {
  constexpr std::size_t largest = std::size_t{32} * 1024;
  constexpr std::size_t overhead = 64;
  const auto known = by_name_.find(name);
  const std::size_t others = known == by_name_.end() ? size_ + name.size() + overhead
                                                     : size_ - known->second.back().value.size();
  if (others + value.size() > largest)
    throw BadInput("the variables take more than 32 KiB; move some into a script");
  size_ = others + value.size();
  by_name_[name].push_back({line, value});
}

std::map<std::string, std::string> Variables::at(std::size_t line) const {
  std::map<std::string, std::string> in_force;
  for (const auto& [name, assignments] : by_name_) {
    const auto later =
        std::partition_point(assignments.begin(), assignments.end(),
                             [line](const Assignment& each) { return each.line < line; });
    if (later != assignments.begin()) in_force.emplace(name, std::prev(later)->value);
  }
  return in_force;
}

}  // namespace pgsolo::calendar
