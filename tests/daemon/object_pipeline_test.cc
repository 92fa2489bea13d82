// Objects in the pipeline, case by case.
#include <gmock/gmock.h>

#include "tests/daemon/sim/object_simulation.h"

namespace vicinity::test {
namespace {

using std::chrono::milliseconds;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class ObjectPipelineTest : public testing::Test {
 protected:
  ObjectPipelineTest() { sim.SetRules(client, 1, {{.radius = 100, .hysteresis = 0.25}}); }

  void Put(uint64_t number, double x, std::vector<ItemKey> dependencies = {}) {
    sim.Put(Thing(number), {{x, 0, 0}}, {.description = {.dependencies = std::move(dependencies)}});
  }
  std::vector<std::string> Log() {
    sim.Settle();
    return std::exchange(client.model.log, {});
  }
  static std::string Name(uint64_t number) { return ItemName(Thing(number)); }
  double XOf(uint64_t number) { return client.model.poses.at(Thing(number)).position.x; }

  ObjectSimulation sim{1};
  ObjectSimulation::Client& client = sim.client();
};

TEST_F(ObjectPipelineTest, AFarDependencyLoadsAndEntersFirstAndLeavesAndUnloadsLast) {
  Put(1, 10, {Thing(2)});
  Put(2, 1e6);
  EXPECT_THAT(Log(), ElementsAre("load " + Name(2), "load " + Name(1), "show " + Name(1),
                                 "enter 1 " + Name(2), "enter 1 " + Name(1)));
  sim.Place(client, 1, {500, 0, 0});
  EXPECT_THAT(Log(),
              ElementsAre("leave 1 " + Name(1), "leave 1 " + Name(2), "hide " + Name(1) + " " + Name(2),
                          "unload " + Name(1), "unload " + Name(2)));
}

TEST_F(ObjectPipelineTest, AnObjectThatPassesFromARuleToAClaimOrADependentIsLeftAlone) {
  Put(1, 10);
  Put(2, 1000, {Thing(1)});
  Log();
  sim.Place(client, 1, {500, 0, 0});
  sim.Claim(client, 1, Thing(1), true);
  EXPECT_THAT(Log(), IsEmpty());
  sim.Place(client, 1, {1000, 0, 0});
  Log();
  sim.Claim(client, 1, Thing(1), false);
  EXPECT_THAT(Log(), IsEmpty());
}

TEST_F(ObjectPipelineTest, AReconnectionWithinTheHysteresisBandChangesNothing) {
  Put(1, 90);
  Log();
  sim.Place(client, 1, {-20, 0, 0});
  sim.Reconnect(client);
  EXPECT_THAT(Log(), IsEmpty());
  EXPECT_EQ(client.model.resident.size(), 1U);
}

TEST_F(ObjectPipelineTest, MovesThatWaitAreCoalesced) {
  Put(1, 0);
  Log();
  for (int x = 1; x <= 50; ++x) sim.Move(Thing(1), {{x, 0, 0}});
  EXPECT_THAT(Log(), ElementsAre("move " + Name(1)));
  EXPECT_EQ(XOf(1), 50);
}

TEST_F(ObjectPipelineTest, FarMovesAreThinnedAndTheLastArrives) {
  sim.SetRules(client, 1, {{.radius = 100, .far_move_seconds = 1, .far_radius = 30}});
  Put(1, 0);
  Put(2, 50);
  Log();
  for (int step = 1; step <= 20; ++step) {
    sim.Move(Thing(1), {{step, 0, 0}});
    sim.Move(Thing(2), {{50 + step, 0, 0}});
    sim.Wait(milliseconds(20));
  }
  const std::vector<std::string> log = Log();
  EXPECT_EQ(std::ranges::count(log, "move " + Name(1)), 20);
  EXPECT_EQ(std::ranges::count(log, "move " + Name(2)), 1);
  sim.Wait(milliseconds(1100));
  EXPECT_EQ(XOf(2), 70);

  // A move that waits is sent once anything wants it sooner.
  sim.Move(Thing(2), {{71, 0, 0}});
  sim.Settle();
  sim.Move(Thing(2), {{72, 0, 0}});
  sim.Settle();
  EXPECT_NE(XOf(2), 72);
  sim.Place(client, 1, {60, 0, 0});
  sim.Wait(milliseconds(150));
  EXPECT_EQ(XOf(2), 72);
}

TEST_F(ObjectPipelineTest, InAFullPoolAnObjectThatComesNearTakesThePlaceOfAFarOne) {
  sim.SetLimits(client, {2, UINT64_MAX}, 0);
  for (int i = 1; i <= 3; ++i) Put(i, 20 + (25 * i));
  Log();
  EXPECT_FALSE(client.model.resident.contains(Thing(3)));
  sim.Move(Thing(3), {{30, 0, 0}});
  sim.Wait(milliseconds(150));
  EXPECT_THAT(client.model.shown, UnorderedElementsAre(Thing(1), Thing(3)));
}

TEST_F(ObjectPipelineTest, MemoryFollowsTheViewerAndACrowdedChunkComesBackWhole) {
  sim.page_out = milliseconds(2000);
  for (int i = 0; i < 600; ++i) Put(i, 1 + (i * 0.01));
  Put(600, 5000);
  Log();
  EXPECT_EQ(sim.space().grid().objects(), 600U);
  sim.Place(client, 1, {5000, 0, 0});
  Log();
  EXPECT_EQ(sim.space().grid().objects(), 601U);
  sim.Wait(milliseconds(2300));
  EXPECT_EQ(sim.space().grid().objects(), 1U);
  sim.Place(client, 1, {0, 0, 0});
  Log();
  EXPECT_EQ(client.model.resident.size(), 600U);
}

TEST_F(ObjectPipelineTest, AtRestNothingIsReadOrSentAndAFarMoveWakesNobody) {
  Put(1, 10);
  Put(2, 130);
  Log();
  const size_t pages = sim.pages_read;
  sim.Move(Thing(2), {{131, 0, 0}});
  EXPECT_FALSE(client.due);
  sim.Wait(milliseconds(500));
  EXPECT_THAT(Log(), IsEmpty());
  EXPECT_EQ(sim.pages_read, pages);
}

TEST_F(ObjectPipelineTest, AWalkingViewerStaysReadyWhateverItsRadius) {
  sim.page_out = {};
  Put(1, 0);
  for (int radius = 560; radius <= 620; radius += 20) {
    sim.SetRules(client, 1, {{.radius = 1.0 * radius}});
    for (int x = 0; x < 400; x += 8) {
      sim.Place(client, 1, {x, 0, x});
      for (int tick = 0; tick < 60; ++tick) {
        sim.Tick();
        ASSERT_TRUE(x < 80 || client.model.bounds[1].Contains({x, 0, x}, 16)) << radius << " at " << x;
      }
    }
  }
}

TEST_F(ObjectPipelineTest, AClientWithOnlyAClaimIsNotIdleDuringAReload) {
  sim.SetRules(client, 1, {});
  sim.Claim(client, 0, Thing(1), true);
  Put(1, 0);
  Log();
  sim.space().Reload();
  EXPECT_TRUE(client.stream->WorldPending());
  sim.Place(client, 1, {1, 0, 0});
  EXPECT_THAT(Log(), IsEmpty());
}

TEST_F(ObjectPipelineTest, AChunkThatCannotBeReadIsReportedAndTheViewerIsNotReady) {
  Put(1, 1000);
  Log();
  sim.tile_error = absl::DataLossError("Damaged.");
  sim.Place(client, 1, {1000, 0, 0});
  Log();
  EXPECT_THAT(client.feed->TakeFailures(), ElementsAre(sim.tile_error));
  EXPECT_FALSE(client.model.bounds[1].Contains({1000, 0, 0}, 0));

  sim.tile_error = absl::OkStatus();
  sim.Reconnect(client);
  Log();
  sim.CheckAgainstModel(true);
}

}  // namespace
}  // namespace vicinity::test
