// The parts of the protocol that need no ledger. tests/sim has the rest.
#include <gtest/gtest.h>

#include "protocol/admission.hpp"
#include "protocol/deadline.hpp"
#include "protocol/expiry_watch.hpp"

namespace pgsolo::protocol {
namespace {

using namespace std::chrono_literals;
using Words = std::vector<std::string>;

TEST(ExpiryWatch, WaitsForTheRunsOwnBoundFromItsLastSignOfLifeOnThatServer) {
  Snapshot seen{.server = ServerId{1}, .leases = {{.id = {"a"}, .bound = 10s}}};
  Lease& run = seen.leases.front();
  const WallTime much_later{1h};
  const Instant start{100s};
  ExpiryWatch watch;
  watch.observe(seen, start);
  watch.observe(seen, start + 5s);
  EXPECT_EQ(watch.dead_at(run), start + silence_needed(10s));
  EXPECT_TRUE(watch.suspects(run, much_later));
  ++run.renewals;
  watch.observe(seen, start + 6s);
  EXPECT_EQ(watch.dead_at(run), start + 6s + silence_needed(10s));
  EXPECT_FALSE(watch.suspects(run, much_later));
  seen.server = ServerId{2};
  watch.observe(seen, start + 9s);
  EXPECT_EQ(watch.dead_at(run), start + 9s + silence_needed(10s));
}

TEST(Deadline, KillsByTheBoundHoweverLateTheGuardIs) {
  const Instant start{100s};
  Deadline deadline(10s);
  deadline.extend(start);
  EXPECT_EQ(deadline.term_at(), never);
  deadline.start(start);
  deadline.extend(start + 60s);
  EXPECT_EQ(deadline.kill_at(start + 5s), start + 15s);
  EXPECT_EQ(deadline.kill_at(start + 64s), start + 70s);
  deadline.expire();
  deadline.extend(start + 90s);
  EXPECT_EQ(deadline.backstop_at(), start + 70s + backstop_delay);
  // A successor's clock may be 0.1% faster.
  EXPECT_GE(start + silence_needed(70s), deadline.backstop_at() + kill_time + 70ms);
}

TEST(Admission, FollowsTheModesAndTheWaitList) {
  const WallTime now{1000s};
  const auto lease = [&](LeaseState state, Mode mode, Duration age, const std::string& key = "k",
                         const Words& keys = {"k"}) {
    return Lease{.key = key,
                 .id = {std::to_string(age.count())},
                 .state = state,
                 .keys = keys,
                 .mode = mode,
                 .slots = mode == Mode::slots ? 2 : 0,
                 .since = now - age,
                 .renewed_at = now - (age > 100s ? age : 0s),
                 .length = 60s,
                 .bound = 70s};
  };
  using enum LeaseState;
  using enum Mode;
  struct Scenario {
    const char* name;
    Mode mode;
    std::vector<Lease> leases;
    bool admitted;
  };
  const Lease wants_both = lease(waiting, exclusive, 5s, "k", {"k", "other"});
  const std::vector<Scenario> scenarios{
      {"a free task", exclusive, {}, true},
      {"a holder, however silent", exclusive, {lease(running, exclusive, 500s)}, false},
      {"a fenced predecessor", exclusive, {lease(ended, exclusive, 1s)}, false},
      {"a waiter", exclusive, {lease(waiting, shared, 1s)}, false},
      {"a lapsed waiter", exclusive, {lease(waiting, exclusive, 500s)}, true},
      {"shared beside shared",
       shared,
       {lease(running, shared, 2s), lease(waiting, shared, 1s)},
       true},
      {"shared behind an exclusive waiter",
       shared,
       {lease(running, shared, 2s), lease(waiting, exclusive, 1s)},
       false},
      {"a free slot", slots, {lease(running, slots, 1s)}, true},
      {"a slot promised to a waiter",
       slots,
       {lease(running, slots, 2s), lease(waiting, slots, 1s)},
       false},
      {"slots beside shared", slots, {lease(running, shared, 1s)}, false},
      {"a waiter that is held up elsewhere",
       exclusive,
       {wants_both, lease(running, exclusive, 9s, "other")},
       true},
      {"that waiter, once overtaken",
       exclusive,
       {wants_both, lease(running, exclusive, 1s, "other")},
       false},
  };
  for (const Scenario& each : scenarios) {
    const Lease wanted{.key = "k",
                       .id = {"me"},
                       .keys = {"k"},
                       .mode = each.mode,
                       .slots = each.mode == slots ? 2 : 0};
    EXPECT_EQ(find_blockers(wanted, {}, each.leases, now).empty(), each.admitted) << each.name;
  }
}

}  // namespace
}  // namespace pgsolo::protocol
