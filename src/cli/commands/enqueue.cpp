#include <set>

#include "cli/commands.hpp"
#include "store/queue.hpp"
#include "store/schema.hpp"

namespace pgsolo::cli {
namespace {

constexpr std::size_t largest_list = std::size_t{16} << 20U;

/// Each item once, in order. Throws BadInput at the first bad one.
std::vector<std::string> read_items(const std::vector<std::string>& operands) {
  std::vector<std::string> items;
  std::set<std::string, std::less<>> seen;
  const auto add = [&](std::string_view item, const std::string& what) {
    check_name(item, what);
    if (seen.emplace(item).second) items.emplace_back(item);
  };
  for (std::size_t at = 1; at < operands.size(); ++at) {
    if (operands[at] != "-") {
      add(operands[at], fmt::format("nothing was enqueued: item {}", at));
      continue;
    }
    std::size_t number = 0;
    for (const std::string& line : split_lines(os::read_file("-", largest_list))) {
      ++number;
      if (!trim(line).empty())
        add(trim(line), fmt::format("nothing was enqueued: line {}: the item", number));
    }
  }
  return items;
}

}  // namespace

int enqueue_command(const Context& context) {
  const TaskName queue = context.task();
  const std::vector<std::string> items = read_items(context.invocation.operands);
  pg::Session session = context.connect(pg::Access::write);
  store::ensure_schema(session);
  const std::int64_t added = store::enqueue(session, queue, items);
  const std::int64_t known = std::ssize(items) - added;
  context.log.say(Level::state,
                  fmt::format("enqueued {} on {}{}", counted(added, "item"), in_quotes(queue.str()),
                              known > 0 ? fmt::format("; {} already waiting", known) : ""));
  return exit_code::ok;
}

}  // namespace pgsolo::cli
