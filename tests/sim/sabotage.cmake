# sim_sabotaged is the simulator, built from copies of the source in which each safeguard can be
# switched off by setting WITHOUT to its name. The shipped source has no such switch.
set(sabotaged_files)

# In the replacement, OFF is true if this safeguard is switched off. The random schedules must then
# find an overlap. One that takes too rare a coincidence names the scenario that has it.
macro(pgsolo_safeguard name file original replacement)
  string(MAKE_C_IDENTIFIER "text_${file}" text)
  if(NOT DEFINED ${text})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
    set_source_files_properties(${PROJECT_SOURCE_DIR}/${file} DIRECTORY ${PROJECT_SOURCE_DIR}/src .
                                PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    file(READ ${PROJECT_SOURCE_DIR}/${file} ${text})
    list(APPEND sabotaged_files ${text})
  endif()
  string(FIND "${${text}}" "${original}" found)
  if(found EQUAL -1)
    message(FATAL_ERROR "${file} no longer has: ${original}")
  endif()
  string(REPLACE "OFF" "without(\"${name}\")" switched "${replacement}")
  string(REPLACE "${original}" "${switched}" ${text} "${${text}}")
  set(scenario ${ARGN})
  list(TRANSFORM scenario REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/scenarios/\\0.txt")
  add_test(NAME Simulator.FindsAnOverlapWithout${name} COMMAND sim_sabotaged ${scenario})
  set_tests_properties(Simulator.FindsAnOverlapWithout${name} PROPERTIES
    ENVIRONMENT WITHOUT=${name} PASS_REGULAR_EXPRESSION "VIOLATION: overlap" TIMEOUT 300)
endmacro()

pgsolo_safeguard(Admission src/protocol/admission.cpp "contends && !compatible(" "!OFF && contends && !compatible(")
pgsolo_safeguard(SlotCount src/protocol/admission.cpp ">= wanted.slots" ">= wanted.slots + OFF")
pgsolo_safeguard(JoinedKey src/protocol/admission.cpp "if (same_work(other) ||" "if ((same_work(other) && !(OFF && other.joined)) ||")
pgsolo_safeguard(ClaimComparesToken tests/sim/ledger/tables.cpp
  "task->second.token != claim.seen_tokens[i]" "(!OFF && task->second.token != claim.seen_tokens[i])")
pgsolo_safeguard(DeadlineFromSending src/protocol/renewer.cpp "deadline_ = sent_at +" "deadline_ = (OFF ? host_.now() : sent_at) +"
  slow_answer)
pgsolo_safeguard(GuardsDeadline src/protocol/deadline.cpp "if (deadline == never) return" "if (OFF || deadline == never) return")
pgsolo_safeguard(Margin src/protocol/deadline.cpp "backstop_delay + kill_time" "(OFF ? Duration{0} : backstop_delay + kill_time)")
pgsolo_safeguard(DriftMargin src/protocol/deadline.cpp "bound / 1000" "!OFF * bound / 1000"
  drifting_clocks)
pgsolo_safeguard(TakeoverWait src/protocol/expiry_watch.cpp "silence_needed(run.bound)" "silence_needed(!OFF * run.bound)")
pgsolo_safeguard(TakeoverComparesCounter tests/sim/ledger/tables.cpp
  "row->renewals != run.renewals" "(!OFF && row->renewals != run.renewals)")
pgsolo_safeguard(PromotionWait src/protocol/promotion_wait.cpp "if (now >= safe_at)" "if (OFF || now >= safe_at)")
pgsolo_safeguard(LongestBound src/protocol/promotion_wait.cpp "wanted.bound, longest}" "wanted.bound, !OFF * longest}"
  lost_lease)
pgsolo_safeguard(AgePerServer src/protocol/promotion_wait.cpp "known_ = {.server = server}"
  "known_ = {.server = server, .promoted_by = OFF && context.ledger.read_timeline(server).name == timeline() ? known_.promoted_by : std::nullopt}")
pgsolo_safeguard(StandbyKeepsTimelineCheck src/protocol/promotion_wait.cpp "known_.timeline = context.ledger.read_timeline(server)"
  "if (known_.timeline = context.ledger.read_timeline(server), OFF) known_.timeline.answer = Timeline::Answer::named")
pgsolo_safeguard(ClaimComparesServer tests/sim/ledger/tables.cpp "if (claim.server != at.server)" "if (!OFF && claim.server != at.server)"
  claim_reaches_another_server)
pgsolo_safeguard(ItemClaimComparesServer tests/sim/ledger/tables.cpp "if (at.server != claim.server ||" "if ((!OFF && at.server != claim.server) ||"
  item_claim_reaches_another_server)
pgsolo_safeguard(OnlyExclusiveRunsAdopt src/protocol/renewer.cpp "run_.mode == Mode::exclusive" "(OFF || run_.mode == Mode::exclusive)"
  shared_run_cannot_vouch)
pgsolo_safeguard(OnlyUnbrokenRunsAdopt src/protocol/renewer.cpp "!lost_ && host_.now() < deadline_" "!lost_ && (OFF ? sent_at : host_.now()) < deadline_"
  late_renewal_cannot_vouch)
pgsolo_safeguard(JoinedKeyWaitsOutPromotion src/protocol/promotion_wait.cpp "!(wanted.joined &&" "!(!OFF && wanted.joined &&"
  joined_key_after_a_promotion)

pgsolo_safeguard(OrderInTheClaim tests/sim/ledger/tables.cpp "highest_order, claim.order)" "highest_order, OFF ? std::nullopt : claim.order)")
set_tests_properties(Simulator.FindsAnOverlapWithoutOrderInTheClaim PROPERTIES PASS_REGULAR_EXPRESSION "VIOLATION: order")

set(source [[
#include <cstdlib>
#include <string_view>
static bool without(std::string_view safeguard) {
  static const std::string_view chosen = std::getenv("WITHOUT") ? std::getenv("WITHOUT") : "";
  return safeguard == chosen;
}
]])
foreach(text IN LISTS sabotaged_files)
  string(APPEND source "${${text}}")
endforeach()
# Its definitions are linked in place of the archives'.
file(CONFIGURE OUTPUT sabotaged.cpp CONTENT "@source@" @ONLY)
add_executable(sim_sabotaged ${CMAKE_CURRENT_BINARY_DIR}/sabotaged.cpp)
target_link_libraries(sim_sabotaged PRIVATE sim_world)
target_compile_options(sim_sabotaged PRIVATE -O2)
