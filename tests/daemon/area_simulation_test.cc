// Seeded walks, edits, imports and reconnects among nested areas.

#include <gtest/gtest.h>

#include "tests/daemon/sim/area_simulation.h"
#include "tests/support/seeds.h"

namespace vicinity::test {
namespace {

void Simulate(bool tight) {
  size_t most_open = 0;
  size_t swaps = 0;
  size_t failures = 0;
  for (uint64_t seed = 1; seed <= SeedCount(40); ++seed) {
    AreaSimulation simulation(seed, tight);
    for (int round = 0; round < 60; ++round) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", round " << round);
      for (int acts = 1 + simulation.Below(6); acts > 0; --acts) {
        simulation.Act();
        for (int ticks = simulation.Below(12); ticks > 0; --ticks) ASSERT_NO_FATAL_FAILURE(simulation.Tick());
      }
      ASSERT_NO_FATAL_FAILURE(simulation.Settle());
      ASSERT_NO_FATAL_FAILURE(simulation.Check());
    }
    most_open = std::max(most_open, simulation.most_open);
    swaps += simulation.client.swaps;
    failures += simulation.client.failures.size();
  }
  EXPECT_GE(most_open, tight ? 3U : 6U);
  EXPECT_GT(swaps, 0U);
  EXPECT_GT(failures, 0U);
}

TEST(AreaSimulation, EveryOpKeepsThePromisesAndEverySettledStateIsWhatTheRulesGive) {
  Simulate(/*tight=*/false);
}

TEST(AreaSimulation, InPoolsThatAreTooSmallAnAreaIsThereWholeOrNotAtAll) { Simulate(/*tight=*/true); }

}  // namespace

}  // namespace vicinity::test
