// The lines of `probe` that are about areas.

#include "tests/cli/cli_test.h"
#include "tests/support/level.h"

namespace vicinity::test {
namespace {

using testing::ElementsAre;

class ProbeAreas : public CliTest {
 protected:
  ProbeAreas() { EXPECT_TRUE(Town().Import(world_).ok()); }

  static std::vector<std::string> IdsOf(const Transcript& transcript, const std::string& event,
                                        const std::string& kind) {
    std::vector<std::string> ids;
    for (const Json& line : transcript.Events(event)) {
      if (line["kind"] == kind) ids.push_back(line["id"]);
    }
    return ids;
  }
};

TEST_F(ProbeAreas, OpenCloseAndAutoControlThem) {
  const Transcript run = Probe(
      "at 900 0 0\nopen town\nopen house\nsettle\narea house\nclose town\nsettle\nareas\nauto town\nauto "
      "house\nat 0 0 0\nsettle\nopen tavern\n");
  EXPECT_THAT(IdsOf(run, "load", "area"), ElementsAre("town", "house", "town"));
  EXPECT_THAT(IdsOf(run, "unload", "area"), ElementsAre("house", "town"));
  const Json& house = run.replies[4];
  EXPECT_EQ(house["state"], "open");
  EXPECT_EQ(house["automatic"], false);
  EXPECT_EQ(house["open"], 20);
  EXPECT_THAT(house["objects"].get<std::vector<std::string>>(),
              testing::UnorderedElementsAre("house/chair", "house/table"));
  ASSERT_EQ(run.replies[7]["areas"].size(), 3U);
  for (const Json& area : run.replies[7]["areas"]) EXPECT_EQ(area["state"], "closed");
  EXPECT_THAT(run.replies[12]["error"].get<std::string>(), HasSubstr("There is no area \"tavern\""));
}

TEST_F(ProbeAreas, EditsKeepAnObjectInItsAreaUntilItIsAssigned) {
  const Transcript run = Probe(
      "at 50 5 0\nput house/chair 52 0 0\nput mug 49 1 0\nassign mug house\nmove-area house 55 0 "
      "0\nsettle\nobject house/chair\nobject mug\n"
      "area house\nput player 900 0 0\nfollow player\nsettle\nstats\ngroup day dusk\n");
  EXPECT_EQ(run.replies[6]["position"], Json::parse("[57, 0, 0]"));
  EXPECT_EQ(run.replies[6]["node"]["name"], "chair");
  EXPECT_EQ(run.replies[7]["position"], Json::parse("[54, 1, 0]"));
  EXPECT_EQ(run.replies[7]["area"], "house");
  EXPECT_EQ(run.replies[8]["modified"], true);
  EXPECT_EQ(run.replies[12]["resident_areas"], 0);
  EXPECT_EQ(run.replies[13]["ok"], false);
}

}  // namespace

}  // namespace vicinity::test
