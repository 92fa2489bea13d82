// Random objects, viewers, rules and claims against brute force.
#include <gtest/gtest.h>

#include "tests/daemon/sim/object_simulation.h"
#include "tests/support/seeds.h"

namespace vicinity::test {
namespace {

constexpr int kObjects = 120;
const std::array<std::string, 3> kTags = {"red", "green", "blue"};

class Scenario {
 public:
  // Only the given policy, or with none, several rules of any.
  Scenario(uint64_t seed, std::optional<ObjectPolicy> policy) : sim(seed, 2), policy_(policy) {
    if (sim.Below(3) == 0) centre_ = {-4e9, 100, 7e9};
    for (int i = 0; i < kObjects; ++i) PutAny();
    for (int index = 0; index < 2; ++index) {
      sim.SetLimits(sim.client(index), sim.client(index).pool, sim.Below(3) * (1 + sim.Below(20)));
      for (ViewerId id = 1; id <= 2; ++id) {
        sim.Place(sim.client(index), id, Anywhere());
        sim.SetRules(sim.client(index), id, AnyRules());
      }
    }
  }

  void Change() {
    ObjectSimulation::Client& client = sim.client(sim.Below(2));
    const ViewerId id = 1 + sim.Below(3);
    const int choice = sim.Below(100);
    if (choice < 35) return MoveViewer(client, id);
    if (choice < 80) return ChangeObject();
    if (choice < 85) return sim.SetRules(client, id, AnyRules());
    if (choice < 87) return sim.Place(client, id, Anywhere(), sim.Between(0.3, 1.5));
    if (choice < 93) return sim.Claim(client, id - 1, Thing(sim.Below(8)), sim.Below(2) == 0);
    if (choice < 95) return sim.RemoveViewer(client, id);
    if (choice < 98) return sim.Reconnect(client);
    // As an import does.
    sim.quiet = true;
    for (int i = 0; i < 20; ++i) ChangeObject();
    sim.quiet = false;
    sim.space().Reload();
  }

  void MoveViewer(ObjectSimulation::Client& client, ViewerId id) {
    const ModelViewer& viewer = client.viewers[id];
    sim.Place(client, id, sim.Below(5) == 0 ? Anywhere() : Near(viewer.position), viewer.zoom);
  }

  ObjectSimulation sim;
  bool dangling = false;  // Whether a dependency may be missing.

 private:
  glm::dvec3 Near(const glm::dvec3& point, double metres = 25) {
    return point + glm::dvec3{sim.Between(-metres, metres), sim.Between(-metres, metres) / 4,
                              sim.Between(-metres, metres)};
  }
  glm::dvec3 Anywhere() { return Near(centre_, 350); }
  Pose Turned(const glm::dvec3& position) {
    Pose pose = {position};
    for (float& part : pose.orientation) part = static_cast<float>(sim.Between(-1, 1));
    return pose.Normalised();
  }

  std::vector<ObjectRule> AnyRules() {
    std::vector<ObjectRule> rules(policy_ ? 1 : sim.Below(4));
    for (ObjectRule& rule : rules) {
      rule = {.policy = policy_.value_or(static_cast<ObjectPolicy>(sim.Below(7) / 3)),
              .flat = sim.Below(2) == 0,
              .radius = sim.Below(8) == 0 ? sim.Between(200, 900) : sim.Between(20, 150),
              .hysteresis = sim.Below(3) * 0.25};
      if (rule.policy == ObjectPolicy::kSensor && sim.Below(3) == 0)
        rule.half_extents = Near(glm::dvec3(90), 70);
      if (sim.Below(3) == 0) rule.tags = {kTags[sim.Below(3)], kTags[sim.Below(3)]};
      if (sim.Below(4) == 0) rule.without_tags = {kTags[sim.Below(3)]};
    }
    return rules;
  }

  void PutAny() {
    const ItemKey key = Thing(sim.Below(kObjects));
    ObjectBody body = {.description = {.bytes = 16U + sim.Below(100)}};
    body.radius = sim.Below(15) == 0 ? sim.Between(8, 200) : sim.Between(0, 4);
    if (sim.Below(4) == 0) body.half_extents = Near(glm::dvec3(10), 10);
    for (const std::string& tag : kTags) {
      if (sim.Below(2) == 0) body.tags.push_back(tag);
    }
    std::set<ItemKey> links;
    for (int count = std::max(0, sim.Below(7) - 4); count > 0; --count) {
      const ItemKey other =
          Thing((key.low + 1 + sim.Below(3) + (sim.Below(2) * (kObjects - 4UL))) % kObjects);
      if (dangling || sim.objects().contains(other)) links.insert(other);
    }
    body.description.dependencies.assign(links.begin(), links.end());
    const auto old = sim.objects().find(key);
    const bool stays = old != sim.objects().end() && sim.Below(2) == 0;
    sim.Put(key, stays ? old->second.pose : Turned(Anywhere()), std::move(body));
  }

  void ChangeObject() {
    const ItemKey key = Thing(sim.Below(kObjects));
    const int choice = sim.Below(10);
    if (choice < 3 || !sim.objects().contains(key)) return PutAny();
    if (choice < 9)
      return sim.Move(key, Turned(choice == 3 ? Anywhere() : Near(sim.objects().at(key).pose.position)));
    const auto needs = [&](const auto& other) {
      return std::ranges::count(other.second.body->description.dependencies, key) > 0;
    };
    if (dangling || std::ranges::none_of(sim.objects(), needs)) sim.Delete(key);
  }

  const std::optional<ObjectPolicy> policy_;
  glm::dvec3 centre_{0};
};

void ForEachSeed(std::optional<ObjectPolicy> policy, const std::function<void(Scenario&)>& run) {
  for (uint64_t seed = 1; seed <= SeedCount(6) && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Scenario scenario(seed, policy);
    run(scenario);
  }
}

void SettleAndCheck(ObjectSimulation& sim, bool exact) {
  ASSERT_NO_FATAL_FAILURE(sim.Settle());
  sim.CheckAgainstModel(exact);
}

void Storm(Scenario& scenario) {
  for (int count = scenario.sim.Below(40); count > 0; --count) {
    scenario.Change();
    for (int ticks = scenario.sim.Below(3); ticks > 0; --ticks) ASSERT_NO_FATAL_FAILURE(scenario.sim.Tick());
  }
  SettleAndCheck(scenario.sim, false);
}

class ObjectSimulationTest : public testing::TestWithParam<std::optional<ObjectPolicy>> {};

TEST_P(ObjectSimulationTest, AfterEachChangeEveryViewerHoldsExactlyWhatBruteForceChooses) {
  ForEachSeed(GetParam(), [](Scenario& scenario) {
    for (int step = 0; step < 150; ++step) {
      SCOPED_TRACE("step " + std::to_string(step));
      ASSERT_NO_FATAL_FAILURE(SettleAndCheck(scenario.sim, true));
      scenario.Change();
    }
  });
}

TEST_P(ObjectSimulationTest, ChangesThatOvertakePagesAndTheWireEndInTheSameState) {
  ForEachSeed(GetParam(), [](Scenario& scenario) {
    scenario.dangling = scenario.sim.Below(3) == 0;
    for (int round = 0; round < 25; ++round) ASSERT_NO_FATAL_FAILURE(Storm(scenario));
  });
}

TEST_P(ObjectSimulationTest, SmallPoolsHoldWholeClosuresAndNeverOverflow) {
  ForEachSeed(GetParam(), [](Scenario& scenario) {
    ObjectSimulation& sim = scenario.sim;
    for (int round = 0; round < 25; ++round) {
      sim.SetLimits(sim.client(), {5U + sim.Below(40), 500U + sim.Below(2500)}, sim.Below(8));
      ASSERT_NO_FATAL_FAILURE(Storm(scenario));
    }
  });
}

TEST_P(ObjectSimulationTest, AViewerIsNeverReadyWithoutTheObjectsBesideIt) {
  ForEachSeed(GetParam(), [](Scenario& scenario) {
    ObjectSimulation& sim = scenario.sim;
    for (int tick = 0; tick < 400; ++tick) {
      if (sim.Below(4) == 0) scenario.MoveViewer(sim.client(), 1);
      ASSERT_NO_FATAL_FAILURE(sim.Tick());
      ASSERT_NO_FATAL_FAILURE(sim.CheckReadiness(sim.client()));
    }
    SettleAndCheck(sim, false);
  });
}

const std::array kNames = {"Sensor", "Chunk", "All", "Combined"};
INSTANTIATE_TEST_SUITE_P(Policies, ObjectSimulationTest,
                         testing::Values(ObjectPolicy::kSensor, ObjectPolicy::kChunk, ObjectPolicy::kAll,
                                         std::nullopt),
                         [](const auto& each) { return kNames[each.index]; });

}  // namespace
}  // namespace vicinity::test
