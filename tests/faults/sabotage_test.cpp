// The tests can fail: each of these plays a scene that the real program passes, against a build
// with one safeguard cut out of a copy of its source (see CMakeLists.txt).
#include "faults/scene.hpp"

namespace pgsolo::test {
namespace {

class Sabotage : public Scene {
 protected:
  void use_build_without(const std::string& safeguard) {
    program = fmt::format("{}{}", BINARY_DIR "/tests/faults/pgsolo_without_", safeguard);
    overlap_allowed = true;
  }
};

TEST_F(Sabotage, WithoutTheTakeoverWaitCommandsOverlap) {
  use_build_without("takeover_wait");
  play_lock_lost_in_a_partition();
  EXPECT_EQ(stage.names("overlap"), Words{"waiter"});
}

TEST_F(Sabotage, WithoutTheGuardsDeadlineCommandsOverlap) {
  use_build_without("guard_deadline");
  play_frozen_launcher();
  EXPECT_EQ(stage.names("overlap"), Words{"waiter"});
}

TEST_F(Sabotage, WithoutTheWaitAfterPromotionCommandsOverlap) {
  use_build_without("promotion_wait");
  play_async_failover(true);
  EXPECT_EQ(stage.names("overlap"), Words{"waiter"});
}

}  // namespace
}  // namespace pgsolo::test
