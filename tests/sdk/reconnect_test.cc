// The game outlives the daemon.
#include <fstream>
#include <random>

#include "proto/strip_codec.h"
#include "tests/sdk/game.h"

namespace vicinity::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(Reconnect, ResidentRegionsStayAndOnlyTheDifferenceIsSent) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(8, 8)).ok());
  // Given an address, the SDK starts no daemon, so the test decides when one is back.
  Game game(world, {.address = world.Address()});
  Viewer viewer = game.Place({.distance = 1, .levels = 1}, Middle(2, 2));
  game.Forget();
  world.KillDaemon();
  game.PollUntil([&] { return game.client->stats().connected == 0; });
  EXPECT_TRUE(viewer.ready());
  EXPECT_FALSE(game.client->stats().settled);
  game.ExpectSamples();

  viewer.MoveTo(Middle(3, 2));
  const HeightFunction dented = [](int64_t i, int64_t j) { return i == 70 && j == 70 ? 80.0F : Ramp(i, j); };
  ASSERT_TRUE(world.Import(GridOf(8, 8), dented).ok());
  game.Settle();
  EXPECT_EQ(game.Count(VIC_EVENT_LOAD), 3U);
  EXPECT_EQ(game.Count(VIC_EVENT_UPDATE), 1U);
  EXPECT_EQ(game.Count(VIC_EVENT_UNLOAD), 0U);
  EXPECT_EQ(game.client->stats().connections, 2U);
  game.ExpectSamples(dented);
}

TEST(Reconnect, TheSdkStartsTheDaemonAgainAndNothingIsResent) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(8, 8)).ok());
  world.StopDaemon();
  Game game(world);
  const Viewer viewer = game.Place({}, Middle(2, 2));
  game.Forget();
  world.KillDaemon();
  game.Settle();
  EXPECT_EQ(game.Count(VIC_EVENT_CONNECTED), 1U);
  EXPECT_EQ(game.Count(VIC_EVENT_NOT_READY), 0U);
  EXPECT_EQ(world.Metric("vicinity_sent_bytes_total"), 0);
  EXPECT_EQ(world.Metric("vicinity_resident_items{kind=\"region\"}"),
            static_cast<double>(game.resident().size()));
}

TEST(Reconnect, KillsInMidStreamLoseNoRoomAndSpoilNoSlot) {
  const TestWorld world;
  std::mt19937 random(5);
  ASSERT_TRUE(world.Import(GridOf(10, 3, 256), Noise).ok());
  Game game(world, {.settings = {.region_slots = 9, .loads_per_poll = 1}});
  Viewer viewer = game.Place({.distance = 1, .levels = 1}, {384, 0, 384});
  for (int round = 0; round < 8; ++round) {
    const int x = round % 2 == 0 ? 8 : 1;
    viewer.MoveTo({x * 256.0 + 128, 0, 384});
    const uint64_t target = game.client->stats().received_bytes + random() % 1000000;
    game.PollUntil([&] { return game.client->stats().received_bytes >= target; });
    world.KillDaemon();
    game.Settle();
    ASSERT_EQ(game.resident(), Block(x - 1, 0, x + 1, 2));
    game.ExpectSamples(Noise);
  }
}

TEST(Reconnect, ADamagedPayloadFailsItsRegionByNameAndCoarserGroundStays) {
  const TestWorld world;
  const HeightFunction height = [](int64_t i, int64_t j) {
    return i < 256 && j < 64 && (i + j) % 2 == 1 ? Noise(i, j) : 0.0F;
  };
  ASSERT_TRUE(world.Import(GridOf(2, 1, 256), height).ok());
  world.StopDaemon();
  fs::path table;
  for (const auto& entry : fs::directory_iterator(world.path() + "/db")) {
    if (entry.path().extension() == ".sst" && (table.empty() || entry.file_size() > fs::file_size(table)))
      table = entry.path();
  }
  std::fstream file(table, std::ios::in | std::ios::out | std::ios::binary);
  std::string bytes(fs::file_size(table), '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  std::vector<float> strip(257 * 64);
  for (int n = 0; n < 257 * 64; ++n) strip[n] = height(n % 257, n / 257);
  const size_t start =
      bytes.find(EncodeStrip(reinterpret_cast<const std::byte*>(strip.data()), {257, 64, 4}));
  ASSERT_NE(start, std::string::npos);
  file.seekp(static_cast<std::streamoff>(start + 100)).put(static_cast<char>(~bytes[start + 100])).flush();

  Game game(world);
  const Viewer viewer = game.Place({}, {100, 0, 100});
  EXPECT_EQ(game.resident(), (Regions{{0, 1, 0}, {1, 0, 0}}));
  ASSERT_EQ(game.Count(VIC_EVENT_ERROR), 1U);
  EXPECT_EQ(game.Events(VIC_EVENT_ERROR)[0].result, VIC_ERROR_DATA_LOSS);
  EXPECT_THAT(game.Events(VIC_EVENT_ERROR)[0].text, HasSubstr("region 0/0/0 cannot be loaded"));
  EXPECT_EQ(game.client->GroundAt(100, 100).level, 1);
  EXPECT_FALSE(viewer.ready());
}

TEST(Reconnect, AMissingWorldIsReportedOnceAndFoundWhenItAppears) {
  const TestWorld world;
  Game game(world);
  Viewer viewer = game.client->AddViewer();
  viewer.MoveTo({});
  game.PollUntil([&] { return game.Count(VIC_EVENT_DISCONNECTED) > 0; });
  EXPECT_EQ(game.Events(VIC_EVENT_DISCONNECTED)[0].result, VIC_ERROR_NOT_FOUND);
  EXPECT_THAT(game.Events(VIC_EVENT_DISCONNECTED)[0].text, HasSubstr("There is no world at " + world.path()));
  EXPECT_FALSE(fs::exists(world.path()) || viewer.ready());

  world.Address();
  game.Settle();
  EXPECT_EQ(game.client->GroundAt(0, 0).state, VIC_GROUND_OUTSIDE) << "a world without terrain";
  EXPECT_TRUE(viewer.ready());
  ASSERT_TRUE(world.Import(GridOf(1, 1)).ok());
  game.Settle();
  EXPECT_EQ(game.resident(), Block(0, 0, 0, 0));
  EXPECT_EQ(game.Count(VIC_EVENT_DISCONNECTED), 1U);
}

TEST(Reconnect, AWorldOrDaemonThatCannotBeUsedSaysWhy) {
  const TestWorld world;
  const auto cause = [&](const ClientOptions& options) {
    Game game(world, options);
    game.PollUntil([&] { return game.Count(VIC_EVENT_DISCONNECTED) > 0; });
    return game.Events(VIC_EVENT_DISCONNECTED).at(0).text;
  };
  fs::create_directory(world.path());
  std::ofstream(world.path() + "/notes.txt") << "mine";
  EXPECT_THAT(cause({}), HasSubstr("is not a Vicinity world"));
  std::ofstream(world.path() + "/VICINITY") << "vicinity world format 99\n";
  EXPECT_THAT(cause({}), HasSubstr("newer version"));
  std::ofstream(world.path() + "/VICINITY") << "vicinity world format 1\n";
  EXPECT_THAT(cause({.daemon_path = world.scratch() / "absent"}), HasSubstr("Cannot start"));
  EXPECT_THAT(cause({.address = "unix:" + world.path() + "/absent"}), HasSubstr("No daemon answers"));
}

}  // namespace
}  // namespace vicinity::test
