// Random play against the brute-force model. A failure names its seed; VICINITY_SEEDS=N tries more of them.
#include "tests/daemon/sim/simulation.h"
#include "tests/support/seeds.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace vicinity::test {
namespace {

constexpr int kThings = 30;
constexpr int kSharedThings = 8;

class Play {
 public:
  Play(uint64_t seed, bool tight_pools)
      : sim_({.region_size = 32,
              .origin = {5, -7},
              .spacing = {1, 1.5},
              .first = {-128, -64},
              .size = {300, 200}},
             seed),
        tight_pools_(tight_pools) {
    sim_.bakes = seed % 2 == 1;
    for (int i = 0; i < 4; ++i) sim_.world.items.erase(RandomRegion());
    if (seed % 4 == 0) sim_.world.bad_records = {RandomRegion(), RandomThing()};
    for (int i = 0; i < kThings; ++i) {
      sim_.world.positions[Thing(i)] = RandomPlace();
      Change(Thing(i));
    }
    for (int i = 0; i < kSharedThings; ++i) Change(SharedThing(i));
    if (seed % 3 == 0) {
      for (const auto& [key, item] : sim_.world.items) {
        if (sim_.Below(40) == 0) sim_.world.bad_payloads.insert(item->parts[0]);
      }
    }
  }

  std::vector<std::string> Run() {
    for (int round = 0; round < 8 && !testing::Test::HasFailure(); ++round) {
      SCOPED_TRACE("round " + std::to_string(round));
      for (int action = sim_.Below(30); action >= 0; --action) {
        Act();
        for (int tick = sim_.Below(3) == 0 ? sim_.Below(60) : sim_.Below(4); tick > 0; --tick) sim_.Tick();
      }
      sim_.SetStreaming(sim_.Below(10) == 0 ? StreamingState::kOff : StreamingState::kOn);
      sim_.Settle();
      sim_.client.CheckWhatIsShown();
      if (!testing::Test::HasFailure()) sim_.CheckAgainstModel();
    }
    return sim_.TakeLog();
  }

 private:
  glm::dvec3 RandomPlace() { return {sim_.Between(-160, 210), 0, sim_.Between(-140, 230)}; }
  ItemKey RandomRegion() { return RegionId{0, sim_.Below(10) - 4, sim_.Below(7) - 2}.key(); }
  ItemKey RandomThing() {
    return sim_.Below(4) == 0 ? SharedThing(sim_.Below(kSharedThings)) : Thing(sim_.Below(kThings));
  }

  void Change(const ItemKey& key) {
    std::vector<ItemKey> dependencies;
    std::vector<ItemKey> replaces;
    for (int links = sim_.Below(2) * sim_.Below(4); links > 0; --links) {
      // Links to near numbers make cycles common.
      dependencies.push_back(sim_.Below(2) == 0 ? RandomThing()
                                                : Thing((key.low + kThings - 2 + sim_.Below(5)) % kThings));
    }
    // Shared things lead only to lower ones, so none stands in for an item of its own group.
    if (key.kind == kSharedThing)
      dependencies.assign(key.low > 0 ? sim_.Below(2) : 0, SharedThing(key.low - 1));
    std::ranges::copy_if(dependencies, std::back_inserter(replaces), [&](const ItemKey& other) {
      return other.kind == kSharedThing && sim_.Below(2) == 0;
    });
    sim_.Put(key, sim_.Below(8) == 0 ? sim_.Below(900) : sim_.Below(100), dependencies, replaces);
  }

  void Act() {
    const ViewerId id = 1 + sim_.Below(3);
    Viewer viewer = sim_.viewers().contains(id) ? sim_.viewers().at(id)
                                                : Viewer{.position = RandomPlace(), .reach = {.distance = 2}};
    const int choice = sim_.Below(20);
    if (choice < 6) {
      viewer.velocity = glm::dvec3(sim_.Between(-20, 20), 0, sim_.Between(-20, 20)) * (1.0 * sim_.Below(2));
      viewer.position += glm::dvec3(sim_.Between(-25, 25), 0, sim_.Between(-25, 25));
      sim_.SetViewer(id, viewer);
    } else if (choice < 8) {
      viewer.position = RandomPlace() * (sim_.Below(10) == 0 ? 1e12 : 1);
      sim_.SetViewer(id, viewer);
    } else if (choice < 10) {
      const auto below = [&](int limit) { return static_cast<uint32_t>(sim_.Below(limit)); };
      viewer.reach = {below(5), below(3), below(2) == 0, below(4), sim_.Between(0, 70), sim_.Between(0, 3)};
      sim_.SetViewer(id, viewer);
    } else if (choice == 10) {
      sim_.RemoveViewer(id);
    } else if (choice == 11) {
      sim_.Reconnect();
    } else if (choice == 12) {
      sim_.stream().SetConcurrentLoads(1 + sim_.Below(8));
      sim_.stream().credit().SetLimit(sim_.Below(6));
      sim_.SetStreaming(static_cast<StreamingState>(sim_.Below(3) * sim_.Below(2)));
    } else if (choice == 13) {
      if (const ItemKey key = RandomRegion(); sim_.world.items.contains(key)) sim_.Put(key, kRegionBytes);
    } else if (choice == 14) {
      if (sim_.Below(3) == 0) sim_.Delete(RandomThing());
    } else if (choice < 18 || !tight_pools_) {
      Change(RandomThing());
    } else {
      const uint64_t slots = 1 + sim_.Below(60);
      sim_.SetPool(ItemKind::kRegion, {slots, (slots + sim_.Below(3)) * kRegionBytes});
      sim_.SetPool(kThing, {1U + sim_.Below(20), 200U + sim_.Below(1500)});
      sim_.SetPool(kSharedThing, {1U + sim_.Below(8), 100U + sim_.Below(1000)});
    }
  }

  Simulation sim_;
  const bool tight_pools_;
};

void PlaySeeds(bool tight_pools) {
  const uint64_t seeds = SeedCount(250);
  std::set<std::string> seen;
  for (uint64_t seed = 1; seed <= seeds && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    for (const std::string& line : Play(seed, tight_pools).Run()) seen.insert(line.substr(0, line.find(' ')));
  }
  EXPECT_EQ(seen, (std::set<std::string>{"cancel", "fail", "hide", "load", "show", "unload", "update"}));
}

TEST(Simulation, MatchesTheModelWithRoomToSpare) { PlaySeeds(false); }

TEST(Simulation, MatchesTheModelWithFullPools) { PlaySeeds(true); }

// Abseil seeds each table's order by its address, so two runs side by side order them differently.
TEST(Simulation, ReplaysExactlyFromItsSeed) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    Play first(seed, true);
    Play second(seed, true);
    ASSERT_EQ(first.Run(), second.Run()) << "seed " << seed;
  }
}

}  // namespace
}  // namespace vicinity::test
