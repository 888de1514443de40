# A project of someone else's, which the tests build outside the checkout.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(PGSOLO_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(pgsolo GIT_REPOSITORY ${PGSOLO_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(pgsolo)
else()
  find_package(pgsolo 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE pgsolo::pgsolo)
target_compile_options(consumer PRIVATE -Wall -Wextra -Werror)
