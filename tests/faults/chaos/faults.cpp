#include "faults/chaos/faults.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

namespace pgsolo::test {
namespace {

/// Signals processes through descriptors, since one may end and its id be reused before the remedy.
class Victims {
 public:
  Victims(Host& host, bool launcher, bool guard) {
    if (!host.launcher || !host.launcher->running()) return;
    const std::vector<pid_t> guards =
        guard ? children_of(host.launcher->pid()) : std::vector<pid_t>{};
    if (launcher) add(host.launcher->pid());
    for (const pid_t pid : guards) add(pid);
  }
  void signal(int number) const {
    for (const auto& process : processes_)
      ::syscall(SYS_pidfd_send_signal, process->get(), number, nullptr, 0);
  }

 private:
  void add(pid_t pid) {
    processes_.push_back(
        std::make_shared<os::Fd>(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))));
  }
  std::vector<std::shared_ptr<os::Fd>> processes_;
};

auto kill(bool launcher, bool guard) {
  return [=](World& world) {
    Victims(world.busy_host(), launcher, guard).signal(SIGKILL);
    return Remedy{};
  };
}

auto freeze(bool launcher, bool guard) {
  return [=](World& world) -> Remedy {
    const Victims victims(world.busy_host(), launcher, guard);
    victims.signal(SIGSTOP);
    return [victims] { victims.signal(SIGCONT); };
  };
}

Remedy heal(Host& host) {
  return [&host] {
    for (Network& path : host.paths) {
      path.ambush("", Network::Mishap::lose_answer);
      path.heal();
    }
  };
}

Remedy cut(Host& host) {
  for (Network& path : host.paths) path.cut();
  return heal(host);
}

Remedy terminate_backends(World& world) {
  world.primary().sql(
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE "
      "'pgsolo%'");
  return {};
}

/// Strikes a host at its next statement with this text.
auto ambush(const std::string& text, Network::Mishap mishap) {
  return [=](World& world) {
    Host& host = world.busy_host();
    for (Network& path : host.paths) path.ambush(text, mishap);
    const auto pending = [&host] {
      return host.paths.front().ambush_pending() && host.paths.back().ambush_pending();
    };
    for (const Instant until = os::now() + 1s; pending() && os::now() < until;) world.run_for(40ms);
    if (pending()) {
      heal(host)();
      throw Missed();
    }
    return heal(host);
  };
}

auto fail_over(bool lose_commits, bool leave_alive) {
  return [=](World& world) {
    world.fail_over(lose_commits, leave_alive);
    return Remedy{};
  };
}

Remedy crash_server(World& world) {
  world.primary().crash();
  world.run_for(world.between(0s, 2 * World::bound));
  world.primary().start();
  return {};
}

Remedy read_only_spell(World& world) {
  world.primary().configure("default_transaction_read_only", "on");
  world.run_for(world.between(0s, World::bound));
  world.primary().configure("default_transaction_read_only", "off");
  return {};
}

Remedy cancel_statements(World& world) {
  for (int round = 0; round < 10; ++round) {
    world.primary().sql(
        "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE application_name LIKE "
        "'pgsolo%'");
    world.run_for(20ms);
  }
  return {};
}

Remedy step_clock(World& world) {
  write_text(world.stage() / "clock",
             fmt::format("{}{}", world.pick(2) == 0 ? '+' : '-', 1 + world.pick(100000)));
  std::filesystem::rename(world.stage() / "clock",
                          world.stage() / (world.busy_host().name + ".clock"));
  return {};
}

}  // namespace

const std::vector<Fault>& all_faults() {
  using Mishap = Network::Mishap;
  static const std::vector<Fault> faults{
      {"launcher killed", 3, kill(true, false)},
      {"guard killed", 3, kill(false, true)},
      {"launcher and guard killed", 3, kill(true, true)},
      {"launcher frozen", 3, freeze(true, false)},
      {"launcher and guard frozen", 3, freeze(true, true)},
      {"link black-holed", 3, [](World& world) { return cut(world.busy_host()); }},
      {"link black-holed, backends terminated", 3,
       [](World& world) {
         Remedy remedy = cut(world.busy_host());
         terminate_backends(world);
         return remedy;
       }},
      {"host gone", 2,
       [](World& world) {
         Host& host = world.busy_host();
         Remedy remedy = cut(host);
         Victims(host, true, true).signal(SIGKILL);
         return remedy;
       }},
      {"backends terminated", 3, terminate_backends},
      {"connection forgotten", 3,
       [](World& world) {
         for (Network& path : world.busy_host().paths) path.forget_connections();
         return Remedy{};
       }},
      {"claim's answer lost", 4, ambush("/* claim */", Mishap::lose_answer)},
      {"link cut during a claim", 4, ambush("/* claim */", Mishap::cut_after)},
      {"finish's answer lost", 3, ambush("/* finish */", Mishap::lose_answer)},
      {"finish lost", 3, ambush("/* finish */", Mishap::lose_message)},
      {"wall clock stepped", 2, step_clock},
      {"statements cancelled", 2, cancel_statements},
      {"server read-only", 1, read_only_spell},
      {"server crashed", 1, crash_server},
      {"synchronous failover, old primary dead", 1, fail_over(false, false)},
      {"synchronous failover, old primary alive", 1, fail_over(false, true)},
      {"asynchronous failover", 1, fail_over(true, false)},
  };
  return faults;
}

}  // namespace pgsolo::test
