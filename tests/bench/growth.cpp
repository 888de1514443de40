// Whether the cost follows the work.
#include <csignal>

#include "bench/bench.hpp"
#include "os/family.hpp"

namespace pgsolo::test {
namespace {

/// The processor time of all that the benchmark has started, the server included.
double seconds_used() {
  double nanoseconds = 0;
  for (const os::Process& process : os::Family().descendants()) {
    std::error_code gone;
    for (const auto& thread :
         std::filesystem::directory_iterator(fmt::format("/proc/{}/task", process.pid), gone)) {
      if (process.name != "etcd")
        nanoseconds += std::stod('0' + read_text(thread.path() / "schedstat"));
    }
  }
  return nanoseconds / 1e9;
}

void measure_idle_waiters(Bench& bench) {
  std::list<Process> launchers;
  const auto cores_with = [&](std::size_t waiters) {
    while (launchers.size() <= waiters) {
      launchers.emplace_back(
          Launch{.arguments = bench.pgsolo({"run", "t", "--wait", "--", "sleep", "1000"})});
      bench.db.await_sql("SELECT count(*) FROM pgsolo.lease", std::to_string(launchers.size()));
    }
    let_pass(12s);
    const double before = seconds_used();
    let_pass(24s);
    return (seconds_used() - before) / 24;
  };
  const double few = cores_with(30);
  const double many = cores_with(300);
  report("CPU of 300 idle waiters against 30, the server's included", many / few, 15,
         fmt::format("{} and {} cores", fixed(many), fixed(few)));
  for (; !launchers.empty(); launchers.pop_back()) launchers.back().end_with(SIGTERM);
}

void measure_input(Bench& bench) {
  std::string items;
  for (int item = 0; item < 1'000'000; ++item) items += fmt::format("item-{}\n", item);
  const Instant began = os::now();
  must_run({.arguments = bench.pgsolo({"enqueue", "million", "-"}), .input = items}, 10min);
  report("`enqueue` of 1,000,000 items, seconds",
         std::chrono::duration<double>(os::now() - began).count(), 60, "once");

  const auto peak_mib = [&bench](const Words& arguments, const std::string& input) {
    const std::string file = bench.files / "peak";
    must_run({.arguments = Words{"time", "-f", "%M", "-o", file} + bench.pgsolo(arguments),
              .input = input});
    return std::stod(read_text(file)) / 1024;
  };
  std::string crontab = "A=" + std::string(30'000, 'a') + '\n';
  for (int job = 0; job < 10'000; ++job) crontab += fmt::format("0 0 * * * job{}\n", job);
  report("`cron --check` of 10,000 jobs under a 30 KB variable, peak MiB",
         peak_mib({"cron", "--check", "-"}, crontab), 100, "once");
  report("`enqueue` of 15 MiB of blank lines, peak MiB",
         peak_mib({"enqueue", "blank", "-"}, std::string(15 << 20, '\n')), 100, "once");
}

}  // namespace

void measure_growth(Bench& bench) {
  measure_idle_waiters(bench);
  measure_input(bench);
}

}  // namespace pgsolo::test
