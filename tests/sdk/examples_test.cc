#include <fstream>
#include <sstream>

#include "tests/sdk/game.h"

namespace vicinity::test {
namespace {

using testing::HasSubstr;

// Its lines, without their indentation.
std::string ReadUnindented(const std::string& path) {
  std::ifstream file(VICINITY_SOURCE_DIR "/" + path);
  std::string text;
  for (std::string line; std::getline(file >> std::ws, line);) text += line + "\n";
  return text;
}

TEST(Examples, TheGameLoopWalksOnTheGround) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(4, 4)).ok());
  const Outcome outcome = RunProgram({Program("vicinity_game_loop"), world.path()});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("The ground underfoot is at 71.5 m."));
}

TEST(Examples, TheDocsShowThemAsTheyAreCompiled) {
  for (const auto& [page, example] : {std::pair("README.md", "sdk/examples/game_loop.cc"),
                                      {"docs/editing.md", "sdk/examples/dig_and_save.cc"}}) {
    const std::string text = ReadUnindented(page);
    const size_t start = text.find("```cpp\n");
    ASSERT_NE(start, std::string::npos);
    EXPECT_THAT(ReadUnindented(example),
                HasSubstr(text.substr(start + 7, text.find("```\n", start) - start - 7)));
  }
}

TEST(Examples, DiggingIsUndoneByLoadingTheSave) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(4, 4)).ok());
  const Outcome outcome = RunProgram({Program("vicinity_dig_and_save"), world.path()});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "At first: 25 m\nSaved: 22 m\nDug deeper: 12 m\nLoaded: 22 m\n");
}

TEST(Examples, TheCollisionServerTouchesOneHeightfieldForEachEvent) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(20, 20)).ok());
  const Outcome outcome =
      RunProgram({Program("vicinity_collision_server"), world.path(), "10", "20", "500", "404", "-90", "0"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out,
              testing::StartsWith("(10, 20): height 15\n(500, 404): height 601\n(-90, 0): no ground\n"));
  std::istringstream summary(outcome.out.substr(outcome.out.find("ground\n") + 7));
  int events = 0;
  int touched = 0;
  std::string word;
  summary >> events >> word >> word >> word >> touched;
  EXPECT_GE(events, 4 + 4 + 9);
  EXPECT_EQ(touched, events);
}

TEST(Examples, BothSayWhyAWorldCannotBeOpened) {
  const TestWorld world;
  EXPECT_THAT(RunProgram({Program("vicinity_game_loop"), world.path()}).err, HasSubstr("There is no world"));
  EXPECT_THAT(RunProgram({Program("vicinity_collision_server"), world.path(), "0", "0"}).err,
              HasSubstr("There is no world"));
}

}  // namespace
}  // namespace vicinity::test
