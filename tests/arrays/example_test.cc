#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "tests/support/test_world.h"

namespace vicinity::test {
namespace {

// Red reaches blue after 1 s and stops. Blue rebounds from the granite at 3 s, and stops at red at 5 s.
constexpr char kOutput[] =
    "At first: 2 static, 2 moving\n"
    "blue and red collide\n"
    "blue and granite collide\n"
    "blue and red collide\n"
    "Each step tests 5 pairs\n"
    "After 6 s: 3 static, 1 moving\n"
    "Far away: 0 static, 0 moving\n";

TEST(CollisionsExample, BallsHitBallsAndRocksButRocksHitNothing) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(1, 1)).ok());
  const Outcome outcome = RunProgram({Program("vicinity_collisions"), world.path()});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, kOutput);
}

void Succeed(const std::vector<std::string>& arguments) {
  const Outcome outcome = RunProgram(arguments);
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

// Builds `folder`/build/game as a project of its own, whose CMakeLists.txt ends with `lines`.
void BuildGame(const std::filesystem::path& folder, const std::string& lines) {
  std::ofstream(folder / "CMakeLists.txt") << "cmake_minimum_required(VERSION 3.25)\nproject(game CXX)\n"
                                           << lines;
  ASSERT_NO_FATAL_FAILURE(
      Succeed({VICINITY_CMAKE, "-S", folder, "-B", folder / "build", "-G", VICINITY_GENERATOR,
               std::string("-DCMAKE_CXX_COMPILER=") + VICINITY_COMPILER,
               "-DCMAKE_PREFIX_PATH=" + (folder / "installed").string()}));
  Succeed({VICINITY_CMAKE, "--build", folder / "build"});
}

TEST(CollisionsExample, BuildsAndRunsWithOnlyTheInstalledSdk) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(1, 1)).ok());
  world.StopDaemon();
  for (const char* component : {"runtime", "dev", "daemon"}) {
    ASSERT_NO_FATAL_FAILURE(Succeed({VICINITY_CMAKE, "--install", VICINITY_BUILD_DIR, "--component",
                                     component, "--prefix", world.scratch() / "installed"}));
  }
  ASSERT_NO_FATAL_FAILURE(BuildGame(world.scratch(),
                                    "find_package(vicinity REQUIRED)\n"
                                    "add_executable(game \"" VICINITY_SOURCE_DIR
                                    "/sdk/examples/collisions.cc\")\n"
                                    "target_link_libraries(game vicinity::sdk vicinity::arrays)\n"));
  const Outcome outcome =
      RunProgram({"/usr/bin/env", "-u", "VICINITY_DAEMON", world.scratch() / "build/game", world.path()});
  EXPECT_EQ(outcome.out, kOutput) << outcome.err;
}

TEST(TypedArraysManual, ItsFirstProgramBuildsWithOnlyTheArraysFolder) {
  std::ostringstream page;
  page << std::ifstream(VICINITY_SOURCE_DIR "/docs/typed-arrays.md").rdbuf();
  const std::string text = page.str();
  const size_t start = text.find("```cpp\n") + 7;
  const TestWorld world;
  std::ofstream(world.scratch() / "game.cc") << text.substr(start, text.find("```", start) - start);
  ASSERT_NO_FATAL_FAILURE(BuildGame(world.scratch(),
                                    "add_subdirectory(\"" VICINITY_SOURCE_DIR "/sdk/arrays\" arrays)\n"
                                    "add_executable(game game.cc)\n"
                                    "target_link_libraries(game vicinity::arrays)\n"));
  EXPECT_EQ(RunProgram({world.scratch() / "build/game"}).out, "The ball at 4 hits something at 5.\n");
}

}  // namespace
}  // namespace vicinity::test
