find_package(GTest REQUIRED)
include(GoogleTest)
find_library(FAKETIME_LIBRARY libfaketimeMT.so.1 PATH_SUFFIXES faketime REQUIRED)

add_executable(probe support/probe.cpp)
target_link_libraries(probe PRIVATE pgsolo_internal)

# Servers, processes and networks, with no test framework: the benchmark uses them too.
add_library(test_support STATIC support/network.cpp support/process.cpp support/receiver.cpp support/servers.cpp
            support/stage.cpp support/terminal.cpp support/visitor.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC pgsolo_internal)
target_compile_definitions(test_support PUBLIC
  PGSOLO_PROGRAM="$<TARGET_FILE:pgsolo_program>" PROBE_PROGRAM="$<TARGET_FILE:probe>"
  PGSOLO_VERSION="${PROJECT_VERSION}" FAKETIME_LIBRARY="${FAKETIME_LIBRARY}"
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")

file(GLOB sources CONFIGURE_DEPENDS unit/*_test.cpp e2e/*_test.cpp faults/*_test.cpp packaging/*_test.cpp released/*_test.cpp)
add_executable(pgsolo_tests support/browser.cpp support/fixture.cpp faults/scene.cpp ${sources})
target_link_libraries(pgsolo_tests PRIVATE test_support pgsolo GTest::gtest nlohmann_json::nlohmann_json)
target_precompile_headers(pgsolo_tests PRIVATE <gtest/gtest.h> <filesystem> <list>)
add_dependencies(pgsolo_tests pgsolo_program pgsolo_manual probe)
add_subdirectory(faults)
add_subdirectory(sim)
add_subdirectory(bench)

# tests/fuzz/run links this with libFuzzer; here it is only kept compiling.
add_library(fuzz_target OBJECT fuzz/crontab_fuzzer.cpp)
target_link_libraries(fuzz_target PRIVATE pgsolo_calendar)

gtest_discover_tests(pgsolo_tests TEST_FILTER -Released* DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
gtest_discover_tests(pgsolo_tests TEST_FILTER Released* DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 300 LABELS released)
