#include "cli/commands.hpp"
#include "cli/table.hpp"

namespace pgsolo::cli {

int key_command(const Context& context) {
  print(LockKey::of(context.task()).str() + '\n');
  return exit_code::ok;
}

}  // namespace pgsolo::cli
