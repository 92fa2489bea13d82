// The C ABI's edges: bad arguments, stale handles, struct sizes and hooks.
#include <cmath>
#include <mutex>
#include <unordered_set>

#include "tests/sdk/game.h"

namespace vicinity::test {
namespace {

using testing::HasSubstr;

class Api : public testing::Test {
 protected:
  Api() { EXPECT_TRUE(world.Import(GridOf(4, 4)).ok()); }

  TestWorld world;
};

TEST_F(Api, APositionThatIsNotFiniteIsRefusedAndTheViewerStays) {
  Game game(world);
  Viewer viewer = game.Place({.distance = 0, .levels = 1}, Middle(1, 1));
  EXPECT_THAT(viewer.MoveTo({NAN, 0, 0}).message, HasSubstr("position is NaN or infinite"));
  EXPECT_THAT(viewer.MoveTo({0, -INFINITY, 0}).message, HasSubstr("position is NaN or infinite"));
  EXPECT_THAT(viewer.MoveTo({}, {0, 0, NAN}).message, HasSubstr("velocity is NaN or infinite"));
  EXPECT_FALSE(viewer.Set({.required_radius = NAN}).ok());
  game.Settle();
  EXPECT_EQ(game.resident(), Block(1, 1, 1, 1));
}

TEST_F(Api, TheLargestFinitePositionsAreJustFarAway) {
  Game game(world);
  Viewer viewer = game.Place({.lookahead_seconds = 1e308}, {1.7e308, 0, -1.7e308});
  viewer.MoveTo({1.7e308, 0, -1.7e308}, {1.7e308, 0, 1.7e308});
  game.Settle();
  EXPECT_EQ(game.resident(), (Regions{{2, 0, 0}}));
  EXPECT_TRUE(viewer.ready());
  EXPECT_EQ(game.client->GroundAt(1.7e308, 0).state, VIC_GROUND_OUTSIDE);
}

TEST_F(Api, AStaleViewerHandleIsAnErrorEvenWhenItsPlaceIsReused) {
  Game game(world);
  vic_client* client = game.client->handle();
  const vic_viewer stale = game.client->AddViewer().handle();
  const Viewer next = game.client->AddViewer();
  ASSERT_EQ(next.handle().index, stale.index);
  int ready = 1;
  for (const vic_viewer handle : {stale, vic_viewer{}, vic_viewer{99, 1}}) {
    EXPECT_EQ(vic_move_viewer(client, handle, {}, {}), VIC_ERROR_STALE_HANDLE);
    EXPECT_EQ(vic_viewer_ready(client, handle, &ready), VIC_ERROR_STALE_HANDLE);
    EXPECT_EQ(vic_remove_viewer(client, handle), VIC_ERROR_STALE_HANDLE);
  }
  EXPECT_THAT(vic_last_error(client), HasSubstr("stale"));
  EXPECT_EQ(game.client->stats().viewers, 1U);
}

TEST_F(Api, BadOptionsAreRefusedByName) {
  const auto refusal = [](const ClientOptions& options) {
    std::string error;
    EXPECT_EQ(Client::Connect(options, &error), nullptr);
    return error;
  };
  const std::string path = world.path();
  EXPECT_THAT(refusal({}), HasSubstr("world or an address"));
  EXPECT_THAT(refusal({.address = "nowhere"}), HasSubstr("not a local address"));
  EXPECT_THAT(refusal({.world = path, .layers = {"height", "height"}}), HasSubstr("named twice"));
  EXPECT_THAT(refusal({.world = path, .viewer = {.hysteresis = 17}}), HasSubstr("hysteresis"));
  EXPECT_THAT(refusal({.world = path, .settings = {.loads_per_poll = 0}}), HasSubstr("loads_per_poll"));
  EXPECT_THAT(refusal({.world = path, .row_alignment = 3}), HasSubstr("row_alignment"));
  EXPECT_THAT(refusal({.world = path,
                       .allocator = {[](void*, size_t, size_t) -> void* { return nullptr; },
                                     [](void*, void*, size_t) {}}}),
              HasSubstr("out of memory"));
  vic_client* client = nullptr;
  const vic_client_options unsized = {};
  EXPECT_EQ(vic_connect(&unsized, &client, nullptr), VIC_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(vic_poll(nullptr, nullptr, nullptr), VIC_ERROR_INVALID_ARGUMENT);
}

TEST_F(Api, AMissingLayerIsNamedWithThoseThereAre) {
  Game game(world, {.layers = {"hieght"}});
  const Viewer viewer = game.Place({}, {});
  EXPECT_EQ(game.Events(VIC_EVENT_ERROR).at(0).text,
            "The terrain has no layer \"hieght\". It has: height, control.");
  EXPECT_FALSE(viewer.ready());
}

TEST_F(Api, AShorterStructGetsDefaultsAndIsNotOverrun) {
  Game game(world);
  const vic_viewer_settings old = {.size = offsetof(vic_viewer_settings, shape), .distance = 2, .shape = 99};
  vic_viewer viewer;
  ASSERT_EQ(vic_add_viewer(game.client->handle(), nullptr, &old, &viewer), VIC_OK);
  vic_viewer_settings read = {.size = offsetof(vic_viewer_settings, levels), .levels = 77};
  ASSERT_EQ(vic_get_viewer_settings(game.client->handle(), viewer, &read), VIC_OK);
  EXPECT_EQ(std::tuple(read.distance, read.shape, read.hysteresis, read.levels), std::tuple(2U, 0U, 1U, 77U));
}

TEST_F(Api, HooksHearOfEveryThreadAndOfTheConnection) {
  struct Heard {
    void Add(const char* text) {
      const std::lock_guard lock(mutex);
      lines.insert(text);
    }
    std::mutex mutex;
    std::multiset<std::string> lines;
  } heard;
  Game(world, {.decode_threads = 3,
               .log = [](void* user, uint32_t, const char* text) { static_cast<Heard*>(user)->Add(text); },
               .thread_start = [](void* user, const char* name) { static_cast<Heard*>(user)->Add(name); },
               .user = &heard})
      .Settle();
  EXPECT_THAT(heard.lines,
              testing::ElementsAre("Connected to " + world.path() + ".", "vicinity-decode", "vicinity-decode",
                                   "vicinity-decode", "vicinity-link", "vicinity-write"));
}

TEST(Id, IsAKeyOfOrderedAndUnorderedContainers) {
  const std::vector<Id> ids = {{2, 1}, {1, 2}, {1, 1}, {2, 1}};
  EXPECT_THAT(std::set<Id>(ids.begin(), ids.end()), testing::ElementsAre(Id{1, 1}, Id{1, 2}, Id{2, 1}));
  EXPECT_EQ(std::unordered_set<Id>(ids.begin(), ids.end()).size(), 3U);
}

TEST(Library, ExportsOnlyTheCAbi) {
  const Outcome symbols = RunProgram(
      {"nm", "--dynamic", "--defined-only", "--format=just-symbols", Program("../lib/libvicinity.so")});
  ASSERT_THAT(symbols.out, HasSubstr("vic_poll\n"));
  EXPECT_THAT(symbols.out, testing::MatchesRegex("(vic_[a-z_]+\n)+"));
}

}  // namespace
}  // namespace vicinity::test
