#include "core/duration.hpp"
#include "core/text.hpp"
#include "report/table.hpp"
#include "report/text.hpp"

namespace pgsolo::report {

std::string hosts_table(const std::vector<health::Scheduler>& schedulers, WallTime now) {
  Table table({"HOST", "PID", "LAST SEEN", "JOBS", "CRONTAB", "ZONE", "VERSION", "FILE"},
              {0, 5, 7});
  for (const health::Scheduler& each : schedulers) {
    table.add_row({{each.host},
                   {std::to_string(each.pid)},
                   each.silent ? Cell{"silent " + format_age(now - each.seen_at), Colour::red}
                               : Cell{ago(each.seen_at, now), Colour::green},
                   {std::to_string(each.jobs)},
                   {each.crontab.substr(0, 8)},
                   {each.zone},
                   {each.version},
                   {each.path.substr(each.path.rfind('/') + 1), Colour::dim}});
  }
  return table.render();
}

}  // namespace pgsolo::report
