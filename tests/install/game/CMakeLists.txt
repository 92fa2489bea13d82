# A game's own build. It fetches the SDK from VICINITY_URL if that is given, and else finds an installed one.
cmake_minimum_required(VERSION 3.25)
project(game C)

if(VICINITY_URL)
  include(FetchContent)
  FetchContent_Declare(vicinity GIT_REPOSITORY ${VICINITY_URL} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(vicinity)
else()
  find_package(vicinity 0.1 REQUIRED)
endif()

add_executable(game collision_server.c)
target_link_libraries(game PRIVATE vicinity::sdk)
