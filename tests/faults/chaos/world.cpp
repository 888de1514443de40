#include "faults/chaos/world.hpp"

#include <algorithm>
#include <set>

namespace pgsolo::test {
namespace {

void require(bool holds, const std::string& violation) {
  if (!holds) throw std::runtime_error(violation);
}

/// A host's name is its task's, a dash, and more.
std::string task_of(const std::string& host) { return host.substr(0, host.find('-')); }

}  // namespace

World::World(std::uint64_t seed)
    : random_(seed), primary_(std::make_unique<Postgres>("", &ports_[0])) {
  must_run({.arguments = {PGSOLO_PROGRAM, "init", "-d", primary_->url()}});
  primary_->sql(
      "CREATE TABLE asked (item text); CREATE TABLE finished (key text, seen_at timestamptz)");
  add_standby();
  add_host("one-waits", {"run", "one", "--wait"}, {});
  add_host("one-latest", {"run", "one", "--wait", "--latest"}, {});
  add_host("one-pooled", {"run", "one", "--pooled"}, {});
  add_host("one-also", {"run", "one", "--wait", "--also", "mixed"}, {"lock=one", "lock=mixed"});
  add_host("keyed-a", {"run", "keyed", "--wait", "--once"}, {});
  add_host("keyed-b", {"run", "keyed", "--pooled", "--once"}, {});
  add_host("mixed-shared", {"run", "mixed", "--wait", "--shared"}, {"shared"});
  for (const char* name : {"mixed-slot1", "mixed-slot2", "mixed-slot3"})
    add_host(name, {"run", "mixed", "--wait", "--slots", "2"}, {"slots=2"});
  add_host("leader-a", {"lead", "leader-a", "--restart", "--lock-key", "7"}, {"lock=leader"});
  add_host("leader-b", {"lead", "leader-b", "--lock-key", "7"}, {"lock=leader"});
  add_host("queue-a", {"work", "queue"}, {});
  add_host("queue-b", {"work", "queue", "--pooled"}, {});
}

void World::add_host(const std::string& name, const Words& arguments, const Words& words) {
  Host& host = hosts_.emplace_back();
  host.name = name;
  host.arguments = arguments;
  host.words = words;
  for (const Port& port : ports_) host.paths.emplace_back(port.number());
  write_text(stage_ / (name + ".clock"), "+0");
}

void World::add_standby() {
  replication_.emplace(primary_->port());
  standby_ = std::make_unique<Postgres>(*primary_, replication_->port(),
                                        &ports_.at(primary_->port() == ports_[0].number() ? 1 : 0));
  primary_->make_synchronous();
}

Duration World::between(Duration least, Duration most) {
  return least + Duration{pick(static_cast<std::size_t>((most - least).count()))};
}

Host& World::any_host() {
  return *std::next(hosts_.begin(), static_cast<std::ptrdiff_t>(pick(hosts_.size())));
}

Host& World::busy_host() {
  std::vector<Host*> busy;
  const std::vector<Event> starts = stage_.events("start");
  for (std::size_t i = starts.size() - std::min<std::size_t>(starts.size(), 30); i < starts.size();
       ++i) {
    for (Host& host : hosts_) {
      if (host.name == starts[i].name && alive(starts[i].pid)) busy.push_back(&host);
    }
  }
  return busy.empty() || pick(4) == 0 ? any_host() : *busy[pick(busy.size())];
}

void World::restart(Host& host) {
  if (host.launcher) {
    const Exit exit = host.launcher->wait();
    const bool expected = std::set{0, 1, 69, 75, 76, 78, 137}.contains(exit.code) &&
                          !contains(exit.err, "Sanitizer") && !contains(exit.err, "runtime error");
    require(expected, fmt::format("{} exited with {}:\n{}", host.name, exit.code, exit.err));
  }
  Words arguments = host.arguments;
  if (arguments.back() == "--once")
    arguments.push_back(fmt::format("k{}", (os::now() - began_) / 2s));
  // Some commands outlast the bound, so that an unguarded one would overlap with its successor.
  const Duration length =
      pick(4) == 0 && arguments.front() != "work" ? between(2s, 3s) : between(50ms, 400ms);
  const Words words = host.words + Words{fmt::format("for={}", length / 1ms), "stubborn",
                                         pick(8) == 0 ? "exit=1" : "exit=0"};
  const Words terms{"--lease",
                    "1",
                    "--grace",
                    "200ms",
                    "-v",
                    "-d",
                    url_for({host.paths.front().port(), host.paths.back().port()})};
  host.launcher.emplace(Launch{
      .arguments = Words{PGSOLO_PROGRAM} + arguments + terms + stage_.probe(host.name, words),
      .variables = {"LD_PRELOAD=" FAKETIME_LIBRARY, "FAKETIME_NO_CACHE=1",
                    "FAKETIME_TIMESTAMP_FILE=" + stage_ / (host.name + ".clock")}});
}

void World::run_for(Duration duration) {
  const Instant until = os::now() + duration;
  do {
    for (Host& host : hosts_) {
      if (!host.launcher || (!host.launcher->running() && pick(3) == 0)) restart(host);
    }
    let_pass(std::min<Duration>(40ms, duration));
  } while (os::now() < until);
  check();
}

void World::enqueue() {
  // The earlier item may be waiting or running, and the audit table shares the queue's fate in a
  // failover.
  primary_->sql(
      fmt::format("SET synchronous_commit = local; WITH new AS (INSERT INTO asked VALUES ('i{}'), "
                  "('i{}') RETURNING item) SELECT pgsolo.enqueue('queue', item) FROM new",
                  items_, items_ - pick(std::min<std::size_t>(items_ + 1, 3))));
  ++items_;
}

void World::check_keys() {
  // From the standby: the primary also shows commits that it has never acknowledged.
  for (const std::string& row :
       split(standby_->sql("SELECT key, clock_timestamp() FROM pgsolo.once WHERE done"), '\n')) {
    const Words fields = split(row, '|');
    if (fields.size() == 2 && finished_keys_.insert(fields[0]).second) {
      primary_->sql(
          fmt::format("SET synchronous_commit = local; INSERT INTO finished VALUES ('{}', '{}')",
                      fields[0], fields[1]));
    }
  }
  // By the time of the claim, since a late success may come between a claim and its command.
  const std::string repeated = primary_->sql(R"(
      SELECT once FROM (SELECT once, started_at FROM pgsolo.run UNION ALL SELECT once, since FROM pgsolo.lease) AS runs
      JOIN finished ON key = once WHERE started_at > seen_at)");
  require(repeated.empty(), "a finished key ran again: " + repeated);
}

void World::check_tokens() const {
  std::map<std::string, std::int64_t> last;
  for (const Event& start : stage_.events("start")) {
    const std::string task = task_of(start.name);
    // Runs that go side by side may start in either order.
    std::string series = task == "mixed" ? start.name : task;
    if (task == "queue") series = start.key;
    require(start.token > std::exchange(last[series], start.token),
            fmt::format("the token of {} went back to {}", start.name, start.token));
  }
}

void World::check() {
  require(stage_.names("overlap").empty(),
          "overlap, noticed by " + join(stage_.names("overlap"), ", "));
  check_tokens();
}

void World::between_faults() {
  check_keys();
  if (pick(2) == 0) enqueue();
}

void World::fail_over(bool lose_commits, bool leave_alive) {
  if (lose_commits) {
    primary_->configure("synchronous_standby_names", "");
    replication_->cut();
    run_for(between(300ms, 1s));
  }
  if (!leave_alive) primary_->crash();
  standby_->promote();
  if (leave_alive) run_for(between(500ms, 3s));
  primary_ = std::move(standby_);
  run_for(between(100ms, 2s));
  add_standby();
}

void World::calm_down() {
  const std::size_t before = stage_.events("start").size();
  await("every task to run again", [&] {
    run_for(200ms);
    const std::vector<Event> starts = stage_.events("start");
    std::set<std::string> tasks;
    for (std::size_t i = before; i < starts.size(); ++i) tasks.insert(task_of(starts[i].name));
    return tasks.contains("one") && tasks.contains("keyed") && tasks.contains("mixed") &&
           tasks.contains("leader");
  });
  await(
      "the queue to drain",
      [&] {
        run_for(200ms);
        return primary_->sql("SELECT count(*) FROM pgsolo.request WHERE state <> 'failed'") == "0";
      },
      3min);
  check_keys();
  const std::string lost = primary_->sql(R"(
      SELECT item FROM asked EXCEPT SELECT item FROM pgsolo.run WHERE outcome = 'succeeded' EXCEPT SELECT item FROM pgsolo.request)");
  require(lost.empty(), "these items neither succeeded nor failed for good: " + lost);
}

}  // namespace pgsolo::test
