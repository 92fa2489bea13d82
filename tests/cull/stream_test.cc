// A scene that follows a client of the real daemon.
#include <gmock/gmock.h>

#include <cmath>
#include <glm/geometric.hpp>
#include <thread>

#include "tests/cull/model.h"
#include "tests/support/forest.h"
#include "tests/support/level.h"

namespace {

thread_local int heap_calls = 0;

}  // namespace

// The sanitizers replace the allocator themselves.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
// Every allocation in the process, from any library and from operator new, comes through these.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);

void* malloc(size_t bytes) noexcept { return ++heap_calls, __libc_malloc(bytes); }
void* calloc(size_t count, size_t bytes) noexcept { return ++heap_calls, __libc_calloc(count, bytes); }
void* realloc(void* old, size_t bytes) noexcept { return ++heap_calls, __libc_realloc(old, bytes); }
void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return ++heap_calls, __libc_memalign(alignment, bytes);
}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
#define VICINITY_COUNTS_HEAP_CALLS
#endif

namespace vicinity::test {
namespace {

// Returns what `call` does, and fails the test if it allocates.
template <typename Call>
auto Frugally(const Call& call) {
  const int before = heap_calls;
  const auto result = call();
  const int calls = heap_calls - before;
  EXPECT_EQ(calls, 0);
  return result;
}

// A client and its scene. No update and no query may allocate.
class Follower {
 public:
  explicit Follower(const TestWorld& world, const ViewerSettings& settings = {},
                    const cull::SceneOptions& options = {})
      : client(Client::Connect({.world = world.path()})),
        viewer(client->AddViewer(settings)),
        scene(options) {}

  void Poll() {
    events = client->Poll();
    const Status status = Frugally([&] { return scene.Apply(*client, events); });
    if (!status.ok()) error = status.message;
    for (const Event& event : events) EXPECT_EQ(event.result, VIC_OK) << event.message;
  }
  void Settle(const std::function<void()>& each_poll = [] {}) {
    client->Sync();
    ASSERT_TRUE(Eventually([&] {
      client->Wait(std::chrono::milliseconds(20));
      Poll();
      each_poll();
      return client->stats().settled != 0 || testing::Test::HasFailure();
    }));
  }
  void SettleAt(const Vec3& position) {
    viewer.MoveTo(position);
    Settle();
  }
  void Apply(Edit& edit) {
    ASSERT_TRUE(client->Submit(edit).ok());
    Settle();
  }
  cull::Hit Cast(const glm::dvec3& from, const glm::dvec3& along, uint32_t skip = 0) const {
    return Frugally([&] {
      return scene.Cast({.triangles = 1, .skip = skip, .from = ToVec3(from), .direction = ToVec3(along)});
    });
  }
  size_t Touching(const glm::dvec3& centre, double radius) const {
    return Frugally([&] {
             return scene.Overlap({.triangles = 1, .centre = ToVec3(centre), .radius = radius}, {});
           })
        .count;
  }

  std::unique_ptr<Client> client;
  Viewer viewer;
  cull::Scene scene;
  std::span<const Event> events;  // Of the last poll.
  std::string error;
};

#ifdef VICINITY_COUNTS_HEAP_CALLS
TEST(Following, TheseTestsWouldSeeTheLibraryAllocate) {
  const int before = heap_calls;
  const cull::Scene scene;
  EXPECT_GT(heap_calls, before);
}
#endif

TEST(TerrainRays, AgreeWithTheQueryOnACellsTwoTrianglesAndOnAHolesExtent) {
  const TestWorld world;
  const auto height = [](int64_t i, int64_t j) {
    return i == 1 && j == 1 ? 10.0F : i == 10 && j == 10 ? NAN : 0.0F;
  };
  ASSERT_TRUE(world.Import(GridOf(1, 1), height).ok());
  Follower game(world);
  game.SettleAt({});
  EXPECT_DOUBLE_EQ(game.Cast({0.5, 20, 0.5}, {0, -1, 0}).distance, 15);
  EXPECT_NEAR(game.Cast({-5, 2.5, 0.75}, {1, 0, 0}).distance, 5.25, 1e-9);
  EXPECT_NEAR(game.Cast({0.75, 2.5, -5}, {0, 0, 1}).normal[2], -10 / std::sqrt(101), 1e-6);
  for (int i = -2; i < 100; ++i) {
    for (int j = -2; j < 100; ++j) {
      const glm::dvec3 at(i / 8.0, 0, j / 8.0);
      const Ground ground = game.client->GroundAt(at.x, at.z);
      for (const glm::dvec3& up :
           {glm::dvec3(0, 20, 0), glm::dvec3(0.3, 20, -0.2), glm::dvec3(-0.1, -20, 0.4)}) {
        const cull::Hit hit = game.Cast(at + glm::dvec3(0, ground.found() ? ground.height : 0, 0) + up, -up);
        // Past the edge, a slanted ray may meet the peak's flank instead.
        if (ground.state == VIC_GROUND_OUTSIDE && up.x != 0) continue;
        ASSERT_EQ(hit.kind == VIC_CULL_TERRAIN, ground.found()) << at.x << ", " << at.z;
        ASSERT_NEAR(hit.distance, hit ? glm::length(up) : 0, 1e-9) << at.x << ", " << at.z;
      }
      if (i > 24 && j > 24) {
        ASSERT_EQ(game.Touching(at, 0.01), ground.found() ? 1U : 0U) << at.x << ", " << at.z;
      }
    }
  }
}

// Marches along the ray, and returns where it first crosses the ground within one level, or infinity.
double March(const Client& client, const glm::dvec3& from, const glm::dvec3& along, double limit) {
  constexpr double kStep = 0.05;
  Ground last = client.GroundAt(from.x, from.z);
  for (int step = 1; step * kStep < limit; ++step) {
    const glm::dvec3 at = from + along * (step * kStep);
    const Ground ground = client.GroundAt(at.x, at.z);
    if (ground.level == last.level && (at.y - ground.height) * (at.y - along.y * kStep - last.height) < 0)
      return step * kStep;
    last = ground;
  }
  return INFINITY;
}

TEST(TerrainRays, MeetTheFinestResidentLevelFarFromZeroAndFollowEdits) {
  const TestWorld world;
  const Grid grid = {.region_size = 32,
                     .origin = {5e8 + 0.25, -7e8},
                     .spacing = {1.5, 0.75},
                     .first = {-45, -13},
                     .size = {300, 242}};
  const auto hills = [](int64_t i, int64_t j) {
    return static_cast<float>(9 * std::sin(i * 0.11) * std::cos(j * 0.07) + Control(i * i, j) % 16 / 8.0);
  };
  ASSERT_TRUE(world.Import(grid, hills).ok());
  Follower game(world, {.distance = 0, .hysteresis = 0, .required_radius = 1});
  Model dice(1);
  const glm::dvec3 middle(grid.origin.x + 157, 0, grid.origin.y + 81);
  std::set<int> levels;
  for (int place = 0; place < 4; ++place) {
    const glm::dvec3 eye = middle + dice.Within(place * 70, 0);
    game.SettleAt(ToVec3(eye));
    if (place == 0) game.Apply(Edit().WriteHeights({100, 100}, 20, std::vector<float>(400, 40)));
    if (place == 1) game.Apply(Edit().AddRegion(8, 3, 5));
    for (int i = 0; i < 1500; ++i) {
      const glm::dvec3 at = i % 2 == 0 ? middle + dice.Within(260, 0) : eye + dice.Within(40, 0);
      const Ground ground = game.client->GroundAt(at.x, at.z);
      const cull::Hit down = game.Cast(at + glm::dvec3(0, 50, 0), {0, -1, 0});
      ASSERT_EQ(static_cast<bool>(down), ground.found());
      if (!down) continue;
      ASSERT_NEAR(50 - down.distance, ground.height, 1e-6);
      ASSERT_EQ(down.level, ground.level);
      ASSERT_NEAR(down.normal[0], ground.normal[0], 1e-5);
      ASSERT_GE(game.Touching({at.x, ground.height, at.z}, 0.001), 1U);
      ASSERT_EQ(game.Touching({at.x, ground.height + 0.1, at.z}, 0.001), 0U);
      if (i % 5 != 0) continue;

      const glm::dvec3 from(at.x, ground.height + dice.Next(0.5, 12), at.z);
      const glm::dvec3 along = glm::normalize(dice.Within(1, 0.2) - glm::dvec3(0, 0.1, 0));
      const cull::Hit hit = game.Cast(from, along);
      ASSERT_GE(March(*game.client, from, along, 500), hit ? hit.distance - 1e-4 : INFINITY);
      if (!hit) continue;
      const glm::dvec3 point = from + along * hit.distance;
      ASSERT_NEAR(game.client->GroundAt(point.x, point.z).height, point.y, 1e-4);
      levels.insert(hit.level);
    }
  }
  EXPECT_GE(levels.size(), 3U);
  EXPECT_EQ(game.error, "");
}

TEST(Following, ObjectsAreDrawnAndHitWhereTheyMoveToUntilTheirAreaCloses) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(1, 1)).ok());
  Level level;
  level.AddArea("yard", {0, 100, 0}, 50);
  level.AddObject("yard", "sign", {5, 0, 0}, "board");
  level.AddObject("yard", "sound", {0, 0, 0});
  ASSERT_TRUE(level.Import(world).ok());
  Follower game(world);
  cull::View view(game.scene);
  const auto change = [&] {
    const cull::Frame frame = Frugally([&] { return view.Run({}); });
    return frame.change_count == 1 ? frame.changes()[0].type : 0;
  };
  game.SettleAt({0, 100, 0});
  EXPECT_EQ(change(), VIC_CULL_ADDED);
  const cull::Hit hit = game.Cast({5, 100, -3}, {0, 0, 1});
  EXPECT_EQ(hit.object_id.low, ObjectId("yard/sign").low);
  EXPECT_NEAR(hit.distance, 3, 1e-9);

  ASSERT_TRUE(game.client->MoveObject(ObjectId("yard/sign"), {5, 100, 9}).ok());
  game.Settle();
  EXPECT_EQ(change(), VIC_CULL_CHANGED);
  EXPECT_NEAR(game.Cast({5, 100, -3}, {0, 0, 1}).distance, 12, 1e-9);

  game.SettleAt({0, 900, 0});
  EXPECT_EQ(change(), VIC_CULL_REMOVED);
  EXPECT_FALSE(game.Cast({5, 100, -3}, {0, 0, 1}));
  EXPECT_EQ(game.scene.stats().meshes, 0U);
}

class InAForest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(world.Import(GridOf(4, 4, 256), [](int64_t /*i*/, int64_t /*j*/) { return 2.0F; }).ok());
    Forest forest;
    forest.AddModel("fir", {40, 120, 400}, 2);
    forest.AddScatter("wood", {"fir"}, 1024, 0.02);
    ASSERT_TRUE(forest.Import(world).ok());
  }

  TestWorld world;
};

// The ids that a frame draws, each with its LOD.
std::map<uint64_t, uint32_t> Drawn(const cull::Frame& frame, const std::map<uint32_t, Batch>& batches) {
  std::map<uint64_t, uint32_t> drawn;
  for (const vic_cull_draw& draw : frame.draws()) {
    const Batch& batch = batches.at(draw.slot);
    EXPECT_TRUE(batch.shown != 0 && batch.merged() == (draw.kind == VIC_CULL_MERGED));
    const vic_cull_range whole = {0, batch.instance_count};
    for (const vic_cull_range& range : batch.merged() ? std::span(&whole, 1) : cull::RangesOf(draw)) {
      for (const vic_instance& instance : batch.instances().subspan(range.first, range.count))
        EXPECT_TRUE(drawn.emplace(instance.id, draw.lod).second) << "drawn twice";
    }
  }
  return drawn;
}

TEST_F(InAForest, AFlightDrawsEveryTreeInViewOnceOnAWorkerThreadAndRaysFindThem) {
  const PlantedById planted = ReadPlanted(world);
  Follower game(world);
  cull::View view(game.scene);
  std::map<uint32_t, vic_item> items;
  std::set<uint32_t> kinds;
  for (int stop = 0; stop < 8; ++stop) {
    const glm::dvec3 eye(200 + 70 * stop, 12, 300 + 40 * stop);
    const double yaw = 0.9 * stop;
    game.viewer.MoveTo(ToVec3(eye));
    std::map<uint64_t, uint32_t> drawn;
    game.Settle([&] {
      for (const Event& event : game.events) {
        if (event.IsLoad(Kind::kBatch)) items[event.slot()] = event.item;
      }
      const cull::Camera camera = Looking({0, 0, 0}, eye, yaw);
      cull::Frame frame{};
      std::jthread worker([&] { frame = Frugally([&] { return view.Run(camera); }); });
      std::map<uint32_t, Batch> batches;
      for (const auto& [slot, item] : items) batches[slot] = game.client->Batch(item);
      worker.join();
      drawn = Drawn(frame, batches);
      for (const vic_cull_draw& draw : frame.draws()) kinds.insert(draw.kind);
      EXPECT_LT(frame.draw_count, 300U);
    });

    for (const auto& [id, tree] : planted) {
      const glm::dvec3 offset = tree.position - eye;
      const double distance = glm::length(offset);
      if (distance > 380) continue;
      if (glm::dot(offset, {std::cos(yaw), 0, std::sin(yaw)}) > 0.72 * distance) {
        ASSERT_TRUE(drawn.contains(id)) << distance;
        ASSERT_LE(drawn[id], distance < 30 ? 0U : distance < 110 ? 1U : 2U);
      }
      // Neighbours may stand in one another, but no other is as high as a tree at its own tip.
      const cull::Hit hit = game.Cast(tree.position + glm::dvec3(0, 10, 0), {0, -1, 0});
      ASSERT_EQ(hit.instance_id, id);
      ASSERT_NEAR(hit.distance, 6, 0.01);
    }
    EXPECT_LT(drawn.size(), planted.size() / 3);
  }
  EXPECT_THAT(kinds, testing::ElementsAre(VIC_CULL_INSTANCED, VIC_CULL_MERGED));
  EXPECT_EQ(game.error, "");
}

TEST_F(InAForest, AFelledTreeIsNoLongerHit) {
  const auto [id, tree] = *ReadPlanted(world).begin();
  Follower game(world);
  game.SettleAt(ToVec3(tree.position));
  const glm::dvec3 above = tree.position + glm::dvec3(0, 10, 0);
  EXPECT_EQ(game.Cast(above, {0, -1, 0}).instance_id, id);
  EXPECT_DOUBLE_EQ(game.Cast(above, {0, -1, 0}, VIC_CULL_INSTANCED).distance, 10);
  game.Apply(Edit().RemoveInstance(id, ToVec3(tree.position)));
  const cull::Hit hit = game.Cast(above, {0, -1, 0});
  EXPECT_TRUE(hit && hit.instance_id != id);
}

TEST_F(InAForest, WhatDoesNotFitIsNamedAndTheRestIsApplied) {
  cull::SceneOptions options;
  options.max_instances = 0;
  Follower game(world, {}, options);
  game.SettleAt({500, 2, 500});
  EXPECT_THAT(game.error, testing::HasSubstr("Raise max_instances"));
  EXPECT_EQ(game.scene.stats().regions, game.client->stats().resident_regions);
}

TEST_F(InAForest, TheExampleSeesTreesAndTheGround) {
  const Outcome outcome = RunProgram({Program("vicinity_look_around"), world.path()});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("At 90 degrees: [0-9]{4} instances in [0-9]+ draws"));
  EXPECT_THAT(outcome.out, testing::EndsWith("The ground is 28 m below.\n"));
}

}  // namespace
}  // namespace vicinity::test
