// Single cases for the pipeline, each with the exact ops that it must give.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "daemon/interest/terrain_policy.h"
#include "tests/daemon/sim/simulation.h"
#include "tests/support/test_world.h"

namespace vicinity::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

Viewer At(double x, double z, uint32_t distance = 1, uint32_t levels = 1) {
  return {.position = {x, 0, z}, .reach = {.distance = distance, .levels = levels}};
}

// There are no regions. Thing 1 is at the origin, and only a dependency leads to the others.
class Things : public testing::Test {
 protected:
  Things() {
    sim.world.items.clear();
    sim.world.positions[Thing(1)] = {0, 0, 0};
  }

  std::vector<std::string> Settle() {
    sim.Settle();
    return sim.TakeLog();
  }
  std::vector<std::string> MoveTo(double x) {
    sim.SetViewer(1, At(x, 0));
    return Settle();
  }

  Simulation sim{GridOf(1, 1), 1};
};

TEST(Updates, ChangesThatComeFasterThanLookupsStillShowAndFinishTogether) {
  Simulation sim(GridOf(2, 2), 1);
  sim.SetViewer(1, At(32, 32));
  sim.Settle();
  sim.TakeLog();
  for (int tick = 0; tick < 300; ++tick) {
    for (int n = 0; n < 4; ++n) sim.Put(RegionId{0, n % 2, n / 2}.key(), kRegionBytes);
    sim.Tick();
  }
  const std::vector<std::string> log = sim.TakeLog();
  EXPECT_THAT(log, Each(StartsWith("update")));
  EXPECT_GE(std::ranges::count(log, "update region 0/1/1"), 5);
  EXPECT_EQ(sim.client.largest_together, 4U);
  sim.Settle();
  sim.CheckAgainstModel();
}

TEST_F(Things, TheEndOfAChainOfLastingLinksFollowsChangesThatNeverPause) {
  constexpr int kLength = 8;
  const auto change_all = [&] {
    for (int n = 1; n <= kLength; ++n) {
      sim.world.positions[Thing(n)] = {0, 0, 0};
      sim.Put(Thing(n), 10, n < kLength ? std::vector{Thing(n + 1)} : std::vector<ItemKey>());
      Description lasting = *sim.world.items[Thing(n)];
      lasting.lasting_links = true;
      sim.world.items[Thing(n)] = std::make_shared<const Description>(lasting);
    }
  };
  sim.bakes = true;
  change_all();
  MoveTo(0);
  for (int tick = 0; tick < 1000; ++tick) {
    change_all();
    sim.Tick();
  }
  const std::vector<std::string> log = sim.TakeLog();
  EXPECT_GE(std::ranges::count(log, "update object 0:1"), 15);
  EXPECT_GE(std::ranges::count(log, "update object 0:1"), std::ranges::count(log, "update object 0:8") / 2);
}

TEST_F(Things, ADependencyLoadsFirstAndUnloadsLast) {
  sim.Put(Thing(1), 10, {Thing(2)});
  sim.Put(Thing(2), 10);
  EXPECT_THAT(MoveTo(0), ElementsAre("load object 0:2", "load object 0:1", "show object 0:1"));
  EXPECT_THAT(MoveTo(500),
              ElementsAre("hide object 0:1 object 0:2", "unload object 0:1", "unload object 0:2"));
}

TEST_F(Things, ASharedDependencyStaysUntilItsLastDependentLeaves) {
  sim.world.positions[Thing(3)] = {40, 0, 0};
  for (const int dependent : {1, 3}) sim.Put(Thing(dependent), 10, {SharedThing(2)});
  sim.Put(SharedThing(2), 10);
  MoveTo(20);
  EXPECT_THAT(MoveTo(60), ElementsAre("hide object 0:1", "unload object 0:1"));
  EXPECT_EQ(MoveTo(500).back(), "unload asset 0:2");
}

TEST_F(Things, ACycleIsShownAndHiddenAsOne) {
  sim.Put(Thing(1), 10, {Thing(2)});
  sim.Put(Thing(2), 10, {Thing(1)});
  EXPECT_THAT(MoveTo(0), ElementsAre(StartsWith("load"), StartsWith("load"), "show object 0:1 object 0:2"));
  EXPECT_THAT(MoveTo(500),
              ElementsAre("hide object 0:1 object 0:2", StartsWith("unload"), StartsWith("unload")));
}

TEST_F(Things, AGroupAndItsStandInSwapInOneOpInBothDirections) {
  sim.world.positions[Thing(9)] = {20, 0, 0};
  sim.Put(Thing(9), 10);
  sim.Put(Thing(1), 10, {Thing(2), Thing(9)}, {Thing(9)});
  sim.Put(Thing(2), 10, {Thing(1)});
  EXPECT_THAT(MoveTo(40), ElementsAre("load object 0:9"));
  EXPECT_THAT(MoveTo(0), ElementsAre(StartsWith("load"), StartsWith("load"),
                                     "show object 0:1 object 0:2 hide object 0:9"));
  EXPECT_THAT(MoveTo(40), ElementsAre("show object 0:9 hide object 0:1 object 0:2", StartsWith("unload"),
                                      StartsWith("unload")));
}

TEST_F(Things, AnUpdateWaitsForItsNewDependencyAndSendsOnlyThePartThatChanged) {
  sim.Put(Thing(1), 10, {Thing(2)});
  sim.Put(Thing(2), 10);
  sim.Put(Thing(3), 10);
  MoveTo(0);
  sim.client.fragments = 0;
  sim.Put(Thing(1), 10, {Thing(3)});
  EXPECT_THAT(Settle(), ElementsAre("load object 0:3", "update object 0:1", "unload object 0:2"));
  EXPECT_EQ(sim.client.fragments, 3U + 1U);
}

TEST_F(Things, AnUpdateWithNoRoomForBothRevisionsIsLoadedAfresh) {
  sim.SetPool(kThing, {1, 100});
  sim.Put(Thing(1), 80);
  MoveTo(0);
  sim.Put(Thing(1), 90);
  EXPECT_THAT(Settle(), ElementsAre("unload object 0:1", "load object 0:1"));
}

TEST_F(Things, AnItemThatCanNeverFitFailsByNameAndLoadsOnceThePoolGrows) {
  sim.SetPool(kSharedThing, {4, 100});
  sim.Put(Thing(1), 10, {SharedThing(2)});
  sim.Put(SharedThing(2), 101);
  EXPECT_THAT(MoveTo(0), ElementsAre("fail object 0:1"));
  EXPECT_EQ(sim.client.failures[Thing(1)].message(),
            "object 0:1 can never fit: it needs 101 asset bytes and the pool has 100. Raise the asset pool's "
            "bytes.");
  EXPECT_THAT(MoveTo(1), IsEmpty());
  sim.SetPool(kSharedThing, {4, 101});
  EXPECT_THAT(Settle(), Contains("show object 0:1"));
}

TEST_F(Things, AMissingDependencyFailsByName) {
  sim.Put(Thing(1), 10, {Thing(7)});
  EXPECT_THAT(MoveTo(0), ElementsAre("fail object 0:1"));
  EXPECT_EQ(sim.client.failures[Thing(1)].message(), "object 0:1 needs object 0:7, which does not exist.");
}

TEST_F(Things, AClosurePastTheLimitFails) {
  std::vector<ItemKey> many(kMaxClosure);
  for (uint64_t i = 0; i < kMaxClosure; ++i) many[i] = SharedThing(i);
  sim.Put(Thing(1), 10, many);
  EXPECT_THAT(MoveTo(0), ElementsAre("fail object 0:1"));
  EXPECT_THAT(std::string(sim.client.failures[Thing(1)].message()), HasSubstr("more than 65535"));
}

TEST(Pipeline, SendsRequiredGroundThenCoverThenParentsBeforeChildren) {
  Simulation sim(GridOf(16, 16), 1);
  sim.stream().SetConcurrentLoads(1);
  sim.SetViewer(1, At(5 * 32 + 16, 6 * 32 + 16, 2, 0));
  sim.Settle();
  const std::vector<std::string> log = sim.TakeLog();
  EXPECT_THAT(std::vector(log.begin(), log.begin() + 2),
              testing::UnorderedElementsAre("load region 0/5/6", "load region 4/0/0"));
  const auto place = [&](const RegionId& id) {
    return std::ranges::find(log, "load " + ItemName(id.key())) - log.begin();
  };
  for (const auto& [key, item] : sim.client.resident) {
    const RegionId id = RegionId::FromKey(key);
    if (id.level == 4 || id == RegionId{0, 5, 6}) continue;
    EXPECT_LT(place(id.Parent()), place(id)) << ItemName(key);
  }
  EXPECT_EQ(sim.client.waits.size(), log.size());
}

TEST(Pipeline, LoadsWhatIsAheadBeforeWhatIsBehind) {
  Simulation sim(GridOf(16, 16), 1);
  sim.stream().SetConcurrentLoads(1);
  Viewer viewer = At(8 * 32 + 16, 8 * 32 + 16, 2);
  viewer.velocity = {32, 0, 0};
  viewer.reach.lookahead_seconds = 2;
  sim.SetViewer(1, viewer);
  sim.Settle();
  const std::vector<std::string> log = sim.TakeLog();
  EXPECT_LT(std::ranges::find(log, "load region 0/11/8"), std::ranges::find(log, "load region 0/6/8"));
  EXPECT_THAT(log, Not(Contains("load region 0/5/8")));
}

TEST(Pipeline, ASecondTeleportOvertakesTheFirst) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    Simulation sim(GridOf(40, 8), seed);
    sim.stream().SetConcurrentLoads(1);
    sim.SetViewer(1, At(100, 100, 3));
    while (sim.client.resident.size() < 3) sim.Tick();
    sim.client.Apply(SIZE_MAX);
    sim.TakeLog();
    sim.SetViewer(1, At(1100, 100, 3));
    sim.Settle();
    std::vector<std::string> loads = sim.TakeLog();
    std::erase_if(loads, [](const std::string& line) { return !line.starts_with("load"); });
    ASSERT_EQ(loads.size(), 49U);
    // The extra lane lets the next most urgent region travel beside it.
    EXPECT_THAT(std::vector(loads.begin(), loads.begin() + 2), Contains("load region 0/34/3"));
  }
}

TEST(Pipeline, AFullPoolKeepsTheNearestWhereverTheViewerGoes) {
  Simulation sim(GridOf(24, 24), 7);
  sim.SetPool(ItemKind::kRegion, {20, UINT64_MAX});
  glm::dvec2 at(400, 400);
  for (int move = 0; move < 100; ++move) {
    at += glm::dvec2(sim.Between(-30, 30), sim.Between(-30, 30));
    sim.SetViewer(1, At(at.x, at.y, 4));
    sim.Settle();
    double farthest_resident = 0;
    double nearest_missing = kInfinity;
    for (const auto& [key, strength] : ModelClaims(sim.world, sim.viewers().at(1))) {
      const RegionId id = RegionId::FromKey(key);
      const double gap = std::max(std::abs(id.x + 0.5 - at.x / 32), std::abs(id.z + 0.5 - at.y / 32));
      if (sim.client.resident.contains(key)) farthest_resident = std::max(farthest_resident, gap);
      if (!sim.client.resident.contains(key) && strength == Strength::kWant)
        nearest_missing = std::min(nearest_missing, gap);
    }
    ASSERT_EQ(sim.client.resident.size(), 20U);
    // Ranks may be from a sixteenth of a region away, which favours one side and hurts the other.
    ASSERT_LE(farthest_resident, nearest_missing + kDisplaceMargin + 2.0 / 16 + 0.01) << "move " << move;
  }
}

TEST(Pipeline, AClientThatReleasesNothingGetsOnePoolfulAndThenOnlyWhatItStillNeeds) {
  Simulation sim(GridOf(100, 4), 1);
  sim.SetPool(ItemKind::kRegion, {25, UINT64_MAX});
  sim.Settle();
  sim.client_releases = false;
  for (int region = 0; region < 90; ++region) {
    sim.SetViewer(1, At(region * 32 + 16, 48));
    for (int tick = 0; tick < 20; ++tick) sim.Tick();
    ASSERT_LE(sim.client.progress.queued, 25U);
  }
  EXPECT_LE(sim.client.fragments, 25U * 3);
  sim.TakeLog();
  sim.client_releases = true;
  sim.Settle();
  EXPECT_THAT(sim.TakeLog(), Each(testing::ContainsRegex("^load region 0/(8[789]|90)/")));
  sim.CheckAgainstModel();
}

TEST(Pipeline, AReconnectSendsOnlyTheDifference) {
  Simulation sim(GridOf(8, 8), 1);
  sim.SetViewer(1, At(48, 48));
  sim.Settle();
  sim.SetViewer(1, At(80, 48));
  sim.Settle();
  sim.TakeLog();
  sim.world.Put(RegionId{0, 2, 2}.key(), kRegionBytes);
  sim.Reconnect();
  sim.Settle();
  EXPECT_THAT(sim.TakeLog(), ElementsAre("update region 0/2/2"));
  EXPECT_EQ(sim.client.resident.size(), 12U);
}

// Claims that change, for a step within a region and then for one into the next.
std::pair<int, int> ClaimChanges(const Grid& grid, uint32_t distance) {
  const auto interest = TerrainPolicy(grid).make_interest();
  const auto changes = [&](double x) {
    int count = 0;
    interest->Update(At(x, 3216, distance), [&](const ItemKey&, Strength) { ++count; });
    return count;
  };
  changes(3202);
  const int within = changes(3230);
  return {within, changes(3234)};
}

TEST(Pipeline, AStepCostsTheRimOfTheViewWhateverTheWorld) {
  // A column each enters and leaves the wanted square and the retained one.
  const auto rim = [](int distance) { return 2 * (2 * distance + 1) + 2 * (2 * distance + 3); };
  EXPECT_EQ(ClaimChanges(GridOf(200, 200), 4), std::pair(0, rim(4)));
  EXPECT_EQ(ClaimChanges(GridOf(2000000, 2000000), 4), std::pair(0, rim(4)));
  EXPECT_EQ(ClaimChanges(GridOf(200, 200), 40), std::pair(0, rim(40)));

  Simulation sim(GridOf(40, 40), 1);
  sim.SetViewer(1, At(656, 656, 10));
  sim.Settle();
  sim.keys_looked_up = 0;
  sim.SetViewer(1, At(688, 656, 10));
  sim.Settle();
  EXPECT_EQ(sim.keys_looked_up, 21U);
}

}  // namespace
}  // namespace vicinity::test
