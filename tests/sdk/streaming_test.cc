// What becomes resident, and when: through the real SDK, socket and daemon.
#include <cmath>
#include <csignal>
#include <random>
#include <thread>

#include "common/launcher.h"
#include "tests/sdk/game.h"

namespace vicinity::test {
namespace {

class StreamingTest : public testing::Test {
 protected:
  StreamingTest() { EXPECT_TRUE(world.Import(GridOf(40, 40)).ok()); }

  TestWorld world;
};

TEST_F(StreamingTest, SettlesOnTheSquareOrCircleAndFollowsEachSetting) {
  Game game(world);
  Viewer viewer = game.Place({.distance = 2, .levels = 1}, Middle(10, 10));
  EXPECT_EQ(game.resident(), Block(8, 8, 12, 12));
  game.ExpectSamples();

  viewer.MoveTo(Middle(11, 10));
  game.Settle();
  EXPECT_EQ(game.resident(), Block(8, 8, 13, 12)) << "the column behind is retained";
  viewer.MoveTo(Middle(12, 10));
  game.Settle();
  EXPECT_EQ(game.resident(), Block(9, 8, 14, 12));

  viewer.Set({.distance = 1, .shape = Shape::kCircle, .hysteresis = 0, .levels = 1});
  game.Settle();
  EXPECT_EQ(game.resident(), (Regions{{0, 12, 9}, {0, 11, 10}, {0, 12, 10}, {0, 13, 10}, {0, 12, 11}}));

  viewer.Set({.distance = 1, .hysteresis = 0, .levels = 2});
  game.Settle();
  EXPECT_EQ(game.resident(0), Block(11, 9, 13, 11));
  EXPECT_EQ(game.resident().size(), 18U);
  viewer = {};
  game.Settle();
  EXPECT_EQ(game.resident(), Regions{});
}

TEST_F(StreamingTest, TrafficStopsAtRest) {
  Game game(world);
  Viewer viewer = game.Place({}, Middle(10, 10));
  const double sent = world.Metric("vicinity_sent_bytes_total");
  game.Forget();
  for (int frame = 0; frame < 200; ++frame) {
    viewer.MoveTo(Middle(10, 10));
    game.Poll();
    ASSERT_TRUE(game.client->stats().settled) << "a move to the same place is no command";
  }
  game.Settle();
  EXPECT_EQ(world.Metric("vicinity_sent_bytes_total"), sent);
  EXPECT_EQ(game.Count(VIC_EVENT_LOAD) + game.Count(VIC_EVENT_UNLOAD), 0U);
}

TEST_F(StreamingTest, SteppingOverABorderLoadsNothingAfterTheFirstCrossing) {
  for (const auto& [slots, levels] : {std::pair(0U, 1U), {9U, 1U}, {4U, 1U}, {0U, 0U}, {20U, 0U}}) {
    Game game(world, {.settings = {.region_slots = slots}});
    Viewer viewer = game.Place({.distance = 1, .levels = levels}, {511.95, 0, 340});
    viewer.MoveTo({512.05, 0, 340});
    game.Settle();
    game.Forget();
    for (int step = 0; step < 1000; ++step) {
      viewer.MoveTo({step % 2 == 0 ? 511.95 : 512.05, 0, 340});
      game.Settle();
    }
    EXPECT_EQ(game.Count(VIC_EVENT_LOAD) + game.Count(VIC_EVENT_UNLOAD), 0U)
        << slots << " slots, levels " << levels;
  }
}

TEST_F(StreamingTest, OverBudgetItKeepsTheNearestAndNamesTheSetting) {
  Game game(world, {.settings = {.region_slots = 4}});
  Viewer viewer = game.Place({.distance = 1, .levels = 1}, {20 * 32 + 5, 0, 20 * 32 + 27});
  EXPECT_EQ(game.resident(), Block(19, 20, 20, 21));
  EXPECT_EQ(game.client->stats().unplaced, 5U);
  EXPECT_EQ(world.Metric("vicinity_over_budget_clients"), 1);

  game.client->Set({.region_slots = 121});
  viewer.Set({.distance = 15, .levels = 1});
  game.Settle();
  EXPECT_EQ(game.resident(), Block(15, 15, 25, 25));
  EXPECT_EQ(game.Events(VIC_EVENT_OVER_BUDGET).back().text,
            "Distance 15 needs 961 region slots and the pool has 121, so detail stops at distance 5. Raise "
            "slots or lower distance.");
  game.Forget();
  game.Settle();
  EXPECT_EQ(game.Count(VIC_EVENT_LOAD), 0U);

  game.client->Set(Settings{});
  game.Settle();
  EXPECT_EQ(game.resident(), Block(5, 5, 35, 35));
  EXPECT_EQ(game.Count(VIC_EVENT_WITHIN_BUDGET), 1U);
}

TEST_F(StreamingTest, TheHysteresisRingGivesWayToWhatIsWanted) {
  Game game(world, {.settings = {.region_slots = 50}});
  Viewer small = game.Place({.distance = 1, .levels = 1}, Middle(3, 3));
  small.Set({.distance = 0, .levels = 1});
  const Viewer large = game.Place({.distance = 3, .levels = 1}, Middle(20, 20));
  Regions wanted = Block(17, 17, 23, 23);
  wanted.insert({0, 3, 3});
  EXPECT_EQ(game.resident(), wanted);
  EXPECT_FALSE(game.client->stats().over_budget);
}

TEST_F(StreamingTest, APoolWithNoRoomForTheRingStillMakesAViewerReadyWhereverItRests) {
  Game game(world, {.settings = {.region_slots = 9}});
  Viewer viewer = game.Place({.distance = 1, .levels = 1}, Middle(5, 5));
  for (int x = 176; x < 260; ++x) {
    viewer.MoveTo({1.0 * x, 0, 176});
    game.Settle();
    ASSERT_TRUE(viewer.ready()) << x;
  }
}

TEST_F(StreamingTest, RequiredGroundDoesNotWaitBehindDetailThatTheGameTakesSlowly) {
  Game game(world, {.viewer_count = 2, .settings = {.loads_per_poll = 1}});
  Viewer first = game.client->AddViewer();
  first.MoveTo(Middle(8, 8));
  game.PollUntil([&] { return game.resident().size() > 20; });
  // A daemon that kept no queue would use this pause to send all the hundreds that are left.
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  Viewer second = game.client->AddViewer({.required_radius = 0});
  second.MoveTo(Middle(30, 30));
  ASSERT_TRUE(Eventually([&] { return world.Metric("vicinity_viewers") == 2; }));
  game.Forget();
  game.PollUntil([&] { return second.ready(); });
  EXPECT_GT(game.client->stats().queued, 100U);
  EXPECT_LE(game.client->stats().unpolled, 4U + 1);
  EXPECT_EQ(game.Count(VIC_EVENT_NOT_READY), 0U);
}

TEST_F(StreamingTest, ThereIsGroundEverywhereInEveryFrameOfAFlightWithTeleports) {
  for (const uint32_t slots : {0U, 30U}) {
    Game game(world, {.settings = {.region_slots = slots, .loads_per_poll = 2}});
    Viewer viewer = game.Place({.distance = 2}, Middle(3, 3));
    std::mt19937 random(4);
    Vec3 at = Middle(3, 3);
    for (int frame = 0; frame < 600; ++frame) {
      at = frame % 100 == 99 ? Middle(static_cast<int>(random() % 20), static_cast<int>(random() % 20))
                             : Vec3{at.x + 5, 0, at.z + 3};
      viewer.MoveTo(at, {300, 0, 180});
      game.client->Wait(std::chrono::milliseconds(2));
      game.Poll();
      for (int probe = 0; probe < 20; ++probe) {
        const auto i = static_cast<int64_t>(random() % 1281);
        const auto j = static_cast<int64_t>(random() % 1281);
        ASSERT_NEAR(game.client->GroundAt(static_cast<double>(i), static_cast<double>(j)).height, Ramp(i, j),
                    1e-9)
            << "frame " << frame;
      }
    }
    game.Settle();
    for (const RegionId& id : game.resident())
      EXPECT_TRUE(id.level == 6 || slots != 0 || game.resident().contains(id.Parent()));
    game.ExpectSamples();
  }
}

TEST_F(StreamingTest, AWalkingViewerIsReadyInEveryFrame) {
  for (const ViewerSettings& settings :
       {ViewerSettings{}, {.distance = 2, .shape = Shape::kCircle, .required_radius = 8}}) {
    Game game(world);
    Viewer viewer = game.Place(settings, {-20, 0, 100});
    for (int frame = 0; frame < 600; ++frame) {
      viewer.MoveTo({-20 + frame * 0.5, 0, 100 + frame * 0.2}, {30, 0, 12});
      ASSERT_TRUE(viewer.ready()) << "frame " << frame << ", before the daemon has heard of the move";
      if (frame % 8 == 0) game.Settle();
    }
    EXPECT_EQ(game.Count(VIC_EVENT_NOT_READY), 0U);
  }
}

TEST_F(StreamingTest, AfterTwoTeleportsReadyMeansTheGroundAtTheSecond) {
  Game game(world, {.settings = {.concurrent_loads = 1, .loads_per_poll = 1}});
  Viewer viewer = game.Place({.levels = 1, .required_radius = 20}, Middle(2, 2));
  viewer.MoveTo(Middle(30, 5));
  EXPECT_FALSE(viewer.ready());
  game.PollUntil([&] { return game.resident().contains({0, 30, 5}); });
  viewer.MoveTo(Middle(10, 30));
  game.Forget();
  game.PollUntil([&] {
    const bool here = std::ranges::includes(game.resident(), Block(9, 29, 11, 31));
    EXPECT_TRUE(here || !viewer.ready());
    return viewer.ready();
  });
  Regions first;
  for (const auto& event : game.Events(VIC_EVENT_LOAD)) {
    if (event.region.z > 20 && first.size() < 10) first.insert({0, event.region.x, event.region.z});
  }
  EXPECT_TRUE(first.contains({0, 10, 30})) << "the ground underfoot is among the first";
  EXPECT_LT(game.resident().size(), 20U) << "ready does not wait for the rest of the view";
}

TEST_F(StreamingTest, ATeleportPreloadedByASecondViewerIsReadyAtOnce) {
  Game game(world, {.viewer_count = 2});
  Viewer player = game.Place({}, Middle(2, 2));
  Viewer scout = game.Place({}, Middle(30, 30));
  ASSERT_TRUE(scout.ready());
  game.Forget();
  player.MoveTo(Middle(30, 30));
  scout = {};
  EXPECT_TRUE(player.ready());
  game.Settle();
  EXPECT_EQ(game.Count(VIC_EVENT_NOT_READY) + game.Count(VIC_EVENT_LOAD) + game.Count(VIC_EVENT_POOL), 0U);
  EXPECT_EQ(game.resident(0), Block(26, 26, 34, 34));
}

TEST_F(StreamingTest, OverlappingViewersShareRegionsAndOneLeavingCostsTheOtherNothing) {
  Game game(world);
  const ViewerSettings near = {.distance = 1, .hysteresis = 0, .levels = 1};
  const Viewer stays = game.Place(near, Middle(5, 5));
  Viewer goes = game.Place(near, Middle(6, 5));
  goes.MoveTo(Middle(7, 5));
  game.Settle();
  goes = {};
  game.Settle();
  EXPECT_EQ(game.resident(), Block(4, 4, 6, 6));
  EXPECT_EQ(game.Count(VIC_EVENT_LOAD), 15U);
  EXPECT_EQ(game.Count(VIC_EVENT_UNLOAD), 6U);
}

TEST_F(StreamingTest, LoadsAheadAlongTheVelocity) {
  Game game(world);
  Viewer viewer = game.Place({.distance = 1, .levels = 1}, Middle(5, 5));
  viewer.MoveTo(Middle(5, 5), {0, 0, -20});
  game.Settle();
  EXPECT_EQ(game.resident(), Block(4, 3, 6, 6));
}

TEST_F(StreamingTest, AGameThatStopsPollingCostsLittleAndNeverSeesWhatWentStale) {
  Game stopped(world);
  Viewer viewer = stopped.Place({.distance = 1, .levels = 1}, Middle(1, 1));
  Game other(world);
  Viewer other_viewer = other.Place({.distance = 1, .levels = 1}, Middle(1, 20));
  stopped.Forget();
  for (int x = 5; x <= 35; x += 5) {
    const double sent = world.Metric("vicinity_sent_bytes_total");
    const double wasted = world.Metric("vicinity_wasted_bytes_total");
    viewer.MoveTo(Middle(x, 1));
    ASSERT_TRUE(x == 5 || Eventually([&] { return world.Metric("vicinity_wasted_bytes_total") > wasted; }));
    ASSERT_TRUE(Eventually([&] {
      return world.Metric("vicinity_sent_bytes_total") > sent && world.Metric("vicinity_queued_items") == 0;
    }));
    other_viewer.MoveTo(Middle(x, 20));
    other.Settle();
    ASSERT_EQ(other.resident(), Block(x - 1, 19, x + 1, 21));
  }
  stopped.Settle();
  EXPECT_EQ(stopped.resident(), Block(34, 0, 36, 2));
  EXPECT_EQ(stopped.Count(VIC_EVENT_LOAD), 9U);
  EXPECT_EQ(stopped.client->stats().dropped_loads, 6U * 9);

  stopped.ExpectSamples();
}

TEST_F(StreamingTest, AGameAtABreakpointDelaysNoOneAndRecovers) {
  // More than the socket and gRPC's window hold, so that the daemon's writes to it do stall.
  ASSERT_TRUE(world.Import(GridOf(10, 10, 256), Noise).ok());
  Process stopped({Program("vicinity"), "-w", world.path(), "probe"});
  stopped.Write("set loads-per-poll 100\nset levels 1\nat 1200 0 1200\n");
  while (stopped.ReadLine().value().find(R"("reply":"at")") == std::string::npos) {
  }
  ASSERT_TRUE(Eventually([&] { return world.Metric("vicinity_viewers") == 1; }));
  stopped.Signal(SIGSTOP);

  Game other(world);
  const Viewer viewer = other.Place({.distance = 1, .levels = 1}, {1200, 0, 1200});
  EXPECT_EQ(other.resident(), Block(3, 3, 5, 5));

  stopped.Signal(SIGCONT);
  stopped.Write("settle\nstats\n");
  const std::string output = stopped.Finish().out;
  EXPECT_THAT(output, testing::HasSubstr(R"("resident_regions":81,)"));
  EXPECT_THAT(output, testing::Not(testing::HasSubstr("disconnected")));
}

TEST_F(StreamingTest, PausedKeepsWhatIsThereAndOffLoadsTheWholeWorld) {
  Game game(world);
  Viewer viewer = game.Place({.distance = 1, .hysteresis = 0, .levels = 1}, Middle(5, 5));
  game.client->Set({.streaming = Streaming::kPaused});
  viewer.MoveTo({5 * 32 + 9, 0, 5 * 32 + 23});
  EXPECT_TRUE(viewer.ready());
  viewer.MoveTo(Middle(20, 20));
  game.Settle();
  EXPECT_EQ(game.resident(), Block(4, 4, 6, 6));
  EXPECT_FALSE(viewer.ready());

  game.client->Set({.streaming = Streaming::kOff});
  game.Settle();
  EXPECT_EQ(game.resident().size(), 1600U + 400 + 100 + 25 + 9 + 4 + 1);
  game.client->Set(Settings{});
  game.Settle();
  EXPECT_EQ(game.resident(), Block(19, 19, 21, 21));
}

TEST_F(StreamingTest, RamModePrefetchesTheWorldUpToItsCap) {
  world.StopDaemon();
  Process daemon({Program("vicinityd"), "--world", world.path(), "--cache", "0"});
  ASSERT_TRUE(Eventually([&] { return FindDaemon(world.path()).has_value(); }));
  Game game(world, {.settings = {.mode = Mode::kRam, .ram_bytes = 100000}});
  Viewer viewer = game.Place({.distance = 0, .levels = 1}, Middle(5, 5));
  EXPECT_TRUE(Eventually([&] { return world.Metric("vicinity_cache_bytes") > 95000; }));
  EXPECT_LE(world.Metric("vicinity_cache_bytes"), 100000);

  game.client->Set({.mode = Mode::kRam});
  game.Settle();
  EXPECT_TRUE(Eventually([&] { return world.Metric("vicinity_prefetching_clients") == 0; }));
  const double misses = world.Metric("vicinity_cache_misses_total");
  game.client->Set({.streaming = Streaming::kOff, .mode = Mode::kRam});
  game.Settle();
  EXPECT_EQ(world.Metric("vicinity_cache_misses_total"), misses);

  game.client->Set(Settings{});
  EXPECT_TRUE(Eventually([&] { return world.Metric("vicinity_cache_bytes") == 0; }));
}

TEST_F(StreamingTest, ManyClientsShareOneCacheAndShowInTheMetrics) {
  std::vector<std::unique_ptr<Game>> games;
  std::vector<Viewer> viewers;
  double misses = 0;
  for (int i = 0; i < 12; ++i) {
    games.push_back(std::make_unique<Game>(world));
    viewers.push_back(games.back()->Place({.distance = 1, .levels = 1}, Middle(5, 5)));
    if (i == 0) misses = world.Metric("vicinity_cache_misses_total");
  }
  EXPECT_EQ(world.Metric("vicinity_cache_misses_total"), misses);
  EXPECT_EQ(world.Metric("vicinity_cache_hits_total") + misses, 12 * 9 * 2);
  EXPECT_EQ(world.Metric("vicinity_clients"), 12);
  EXPECT_EQ(world.Metric("vicinity_viewers"), 12);
  EXPECT_EQ(world.Metric("vicinity_resident_items{kind=\"region\"}"), 12 * 9);
  EXPECT_EQ(world.Metric("vicinity_resident_bytes{kind=\"region\"}"), 12 * 9 * 33 * 33 * 8);
  EXPECT_EQ(world.Metric("vicinity_pool_slots{kind=\"region\"}"), 12 * 25);
  EXPECT_EQ(world.Metric("vicinity_need_to_resident_seconds_count{kind=\"region\"}"), 12 * 9);
  EXPECT_EQ(world.Metric("vicinity_sent_bytes_total"), 12.0 * games[0]->client->stats().received_bytes);
  EXPECT_GT(world.Metric("vicinity_loop_lag_seconds_count"), 0);
  viewers.clear();
  games.clear();
  EXPECT_TRUE(Eventually([&] { return world.Metric("vicinity_clients") == 0; }));
}

TEST_F(StreamingTest, ThousandsOfViewersOnOneClientSurviveARestartUnchanged) {
  const ViewerSettings small = {.distance = 0, .levels = 1};
  Game game(world, {.viewer_count = 5000, .viewer = small});
  std::vector<Viewer> viewers;
  for (int i = 0; i < 5000; ++i) viewers.emplace_back(game.client->AddViewer()).MoveTo(Middle(i / 200, 3));
  game.Settle();
  EXPECT_EQ(game.resident(), Block(0, 3, 24, 3));
  EXPECT_TRUE(std::ranges::all_of(viewers, &Viewer::ready));
  game.Forget();
  world.KillDaemon();
  game.Settle();
  EXPECT_EQ(game.Count(VIC_EVENT_UNLOAD) + game.Count(VIC_EVENT_NOT_READY), 0U);
}

}  // namespace
}  // namespace vicinity::test
