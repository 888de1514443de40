// chaos FAULTS [SEED]: launchers compete while that many faults strike at random, several at once.
// The seed fixes the random choices, but not the kernel's scheduling.
#include <iostream>

#include "core/duration.hpp"
#include "faults/chaos/faults.hpp"
#include "os/host.hpp"
#include "os/process.hpp"

namespace pgsolo::test {
namespace {

const Fault& pick_fault(World& world) {
  std::vector<const Fault*> lots;
  for (const Fault& fault : all_faults()) lots.insert(lots.end(), fault.weight, &fault);
  return *lots[world.pick(lots.size())];
}

void wreak(std::int64_t total, std::uint64_t seed) {
  const Instant began = os::now();
  World world(seed);
  std::map<std::string, int> counts;
  std::multimap<Instant, Remedy> remedies;
  const auto apply_remedies = [&remedies](Instant due) {
    for (; !remedies.empty() && remedies.begin()->first <= due; remedies.erase(remedies.begin()))
      remedies.begin()->second();
  };
  for (std::int64_t struck = 0; struck < total;) {
    world.run_for(world.between(50ms, 700ms));
    apply_remedies(os::now());
    world.between_faults();
    const Fault& fault = pick_fault(world);
    try {
      if (Remedy remedy = fault.strike(world))
        remedies.emplace(os::now() + world.between(100ms, 3 * World::bound), std::move(remedy));
      ++counts[fault.name];
      ++struck;
    } catch (const Missed&) {
      continue;
    }
  }
  apply_remedies(never);
  world.calm_down();

  for (const Fault& fault : all_faults())
    std::cout << "| " << fault.name << " | " << counts[fault.name] << " |\n";
  std::cout << total << " faults, " << world.stage().events("start").size() << " commands and "
            << world.items() << " items in " << format_age(os::now() - began)
            << ", with no violation\n";
}

}  // namespace
}  // namespace pgsolo::test

int main(int argc, char** argv) {
  using namespace pgsolo;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::optional<std::int64_t> total =
      arguments.empty() ? std::nullopt : parse_integer(arguments[0]);
  const std::optional<std::int64_t> seed = arguments.size() > 1
                                               ? parse_integer(arguments[1])
                                               : static_cast<std::int64_t>(os::random64() >> 32U);
  if (!total || !seed) {
    std::cerr << "usage: chaos FAULTS [SEED]\n";
    return 64;
  }
  std::cout << "seed " << *seed << std::endl;
  int code = 0;
  try {
    os::become_subreaper();
    test::wreak(*total, static_cast<std::uint64_t>(*seed));
  } catch (const std::exception& error) {
    std::cerr << "FAILED with seed " << *seed << ": " << error.what() << '\n';
    code = 1;
  }
  test::end_descendants();
  return code;
}
