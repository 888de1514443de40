// What holding a task costs.
#include <algorithm>
#include <csignal>

#include "bench/bench.hpp"

namespace pgsolo::test {
namespace {

double field(const Path& file, const std::string& name) {
  const std::string text = read_text(file);
  return std::stod(text.substr(text.find('\n' + name) + name.size() + 1));
}

double pss_mib(const std::vector<pid_t>& pids) {
  double kib = 0;
  for (const pid_t pid : pids) kib += field(fmt::format("/proc/{}/smaps_rollup", pid), "Pss:");
  return kib / 1024;
}

double wake_ups(const std::vector<pid_t>& pids) {
  double total = 0;
  for (const pid_t pid : pids) {
    for (const auto& thread :
         std::filesystem::directory_iterator(fmt::format("/proc/{}/task", pid)))
      total += field(thread.path() / "status", "voluntary_ctxt_switches:");
  }
  return total;
}

}  // namespace

void measure_holding(Bench& bench) {
  const Process launcher({.arguments = bench.static_pgsolo({"run", "t", "--", "sleep", "1000"})});
  bench.db.await_sql("SELECT renewals FROM pgsolo.lease", "2");
  let_pass(500ms);
  const std::vector<pid_t> pids{launcher.pid(), children_of(launcher.pid()).at(0)};
  const double idle = wake_ups(pids);
  let_pass(10s);
  report("wake-ups between two renewals", wake_ups(pids) - idle, 0, "over 10 s");

  // A notification makes the holder renew at once, so that 10,000 renewals don't take a day.
  const double before = pss_mib(pids);
  Client client(bench.db.url());
  while (
      client(
          "SELECT renewals > 10002, pg_notify('pgsolo_' || left(id, 16), '') FROM pgsolo.lease") !=
      "t|")
    let_pass(200us);
  const double after = pss_mib(pids);
  report("launcher and guard of the static file, MiB PSS", std::max(before, after), 5,
         fmt::format("{}, and {} after 10,000 renewals", fixed(before), fixed(after)));
}

void measure_crowd(Bench& bench) {
  constexpr std::size_t tasks = 1000;
  const PgBouncer pooler(bench.db, "transaction", 20);
  std::list<Process> launchers;
  while (launchers.size() < tasks) {
    launchers.emplace_back(
        Launch{.arguments = {PGSOLO_PROGRAM, "run", fmt::format("t{}", launchers.size()),
                             "--pooled", "-d", pooler.url(), "--", "sleep", "1000"}});
    let_pass(5ms);
  }
  bench.db.await_sql("SELECT count(*) FROM pgsolo.lease", std::to_string(tasks));
  let_pass(5min);
  const auto lost = std::count_if(launchers.begin(), launchers.end(),
                                  [](Process& launcher) { return !launcher.running(); });
  report("leases lost of 1,000 with `--pooled` on 20 backends", static_cast<double>(lost), 0,
         fmt::format("{} renewals in 5 minutes",
                     bench.db.sql("SELECT sum(renewals) FROM pgsolo.lease")));
  for (Process& launcher : launchers) launcher.end_with(SIGTERM);
}

}  // namespace pgsolo::test
