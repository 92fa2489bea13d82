// Fixed memory and stable slots.
#include <cstdlib>
#include <mutex>
#include <thread>

#include "tests/sdk/game.h"

namespace vicinity::test {
namespace {

using testing::HasSubstr;

// An engine's allocator, which keeps books.
struct Books {
  vic_allocator Hooks() {
    return {[](void* user, size_t bytes, size_t alignment) -> void* {
              auto& books = *static_cast<Books*>(user);
              const std::lock_guard lock(books.mutex);
              if (books.blocks.size() >= books.limit) return nullptr;
              void* memory = std::aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
              books.blocks[memory] = bytes;
              ++books.calls;
              return memory;
            },
            [](void* user, void* memory, size_t bytes) {
              auto& books = *static_cast<Books*>(user);
              const std::lock_guard lock(books.mutex);
              EXPECT_EQ(books.blocks[memory], bytes);
              books.blocks.erase(memory);
              std::free(memory);
            },
            this};
  }
  size_t live() {
    const std::lock_guard lock(mutex);
    return blocks.size();
  }

  std::mutex mutex;
  std::map<const void*, size_t> blocks;
  size_t calls = 0;
  size_t limit = SIZE_MAX;
};

class PoolTest : public testing::Test {
 protected:
  PoolTest() { EXPECT_TRUE(world.Import(GridOf(24, 24)).ok()); }

  const ViewerSettings near = {.distance = 1, .levels = 1};
  TestWorld world;
  Books tables;
  Books buffers;
};

TEST_F(PoolTest, ACapLimitsAPoolThatFollowsItsViewersAndSlotsLeadToTheirItems) {
  const auto client =
      Client::Connect({.world = world.path(), .viewer = near, .settings = {.max_region_slots = 40}});
  Viewer viewer = client->AddViewer();
  viewer.MoveTo({400, 0, 400});
  std::map<uint32_t, uint32_t> generations;
  const auto settled_slots = [&] {
    client->Sync();
    EXPECT_TRUE(Eventually([&] {
      for (const Event& event : client->Poll()) {
        if (event.IsLoad(Kind::kRegion)) generations[event.slot()] = event.item.generation;
        if (event.IsUnload(Kind::kRegion)) generations[event.slot()] = 0;
      }
      return client->stats().settled != 0;
    }));
    for (uint32_t slot = 0; slot < 200; ++slot)
      EXPECT_EQ(client->InSlot(Kind::kRegion, slot).generation, generations[slot]);
    return client->stats().region_slots;
  };
  EXPECT_EQ(settled_slots(), 25U);
  ASSERT_TRUE(viewer.Set({.distance = 4, .levels = 1}).ok());
  EXPECT_EQ(settled_slots(), 40U);
  EXPECT_NE(client->stats().over_budget, 0U);
  ASSERT_TRUE(client->Set({}).ok());
  viewer.MoveTo({200, 0, 400});
  EXPECT_EQ(settled_slots(), 121U);

  vic_item item{};
  EXPECT_EQ(vic_find_slot(client->handle(), VIC_KIND_BATCH, 0, &item), VIC_ERROR_NOT_FOUND);
  EXPECT_EQ(vic_find_slot(client->handle(), 9, 0, &item), VIC_ERROR_INVALID_ARGUMENT);
}

TEST_F(PoolTest, IsSizedOnceForItsViewersInTheEnginesMemory) {
  {
    Game game(
        world,
        {.viewer_count = 2, .viewer = near, .allocator = tables.Hooks(), .pool_allocator = buffers.Hooks()});
    Viewer first = game.Place(near, Middle(2, 2));
    EXPECT_EQ(game.slot_count, 50U);
    EXPECT_EQ(game.client->RequiredSlots(near, 2), 50U);
    EXPECT_EQ(game.client->MaxDistance(near, 50), 2);
    const size_t calls = buffers.calls;
    EXPECT_EQ(calls * game.client->terrain()->slot_bytes, game.client->stats().pool_bytes);
    for (int x = 2; x < 22; ++x) {
      const Viewer second = game.Place(near, Middle(23 - x, 20));
      first.MoveTo(Middle(x, 2));
      game.Settle();
    }
    EXPECT_EQ(buffers.calls, calls);
    EXPECT_EQ(game.Count(VIC_EVENT_POOL), 1U);
    EXPECT_TRUE(buffers.blocks.contains(game.At({0, 21, 2}).buffer));
    EXPECT_GT(tables.live(), 0U);
  }
  EXPECT_EQ(tables.live() + buffers.live(), 0U);
}

TEST_F(PoolTest, GrowingMovesNothingAndShrinkingGivesMemoryBack) {
  Game game(world, {.viewer = near, .pool_allocator = buffers.Hooks()});
  Viewer viewer = game.Place(near, Middle(10, 10));
  const size_t small = buffers.live();
  std::map<RegionId, const void*> before;
  for (const RegionId& id : game.resident()) before[id] = game.At(id).buffer;

  viewer.Set({.distance = 5, .levels = 1});
  game.Settle();
  EXPECT_EQ(game.slot_count, 169U);
  for (const auto& [id, buffer] : before) EXPECT_EQ(game.At(id).buffer, buffer);

  viewer.Set(near);
  viewer.MoveTo(Middle(20, 20));
  game.PollUntil(
      [&] { return game.slot_count == 25 && buffers.live() == small && game.client->stats().settled != 0; });
  game.ExpectSamples();
}

TEST_F(PoolTest, ARetiredBufferStaysIntactForTheStatedPolls) {
  Game game(world, {.settings = {.region_slots = 1}, .retire_polls = 5});
  Viewer viewer = game.Place({.distance = 0, .hysteresis = 0, .levels = 1}, Middle(1, 1));
  const std::span<const float> old = game.At({0, 1, 1}).heights();
  const vic_item handle = game.client->FindRegion({0, 1, 1}).value();
  viewer.MoveTo(Middle(9, 9));
  game.PollUntil([&] { return game.resident().empty(); });
  for (int poll = 0; poll < 5; ++poll) {
    game.Poll();
    // The pause gives a pool that reused it too early the time to do so.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    ASSERT_EQ(old[34], Ramp(33, 33));
    ASSERT_TRUE(game.resident().empty());
  }
  game.Settle();
  EXPECT_EQ(game.client->FindRegion({0, 9, 9})->slot, handle.slot);
  EXPECT_FALSE(game.client->Region(handle)) << "the old handle must not reach the slot's new region";
}

TEST_F(PoolTest, AnUpdateKeepsItsSlotSwapsItsBufferAndNamesWhatChanged) {
  ASSERT_TRUE(world.Import(GridOf(2, 1, 256)).ok());
  Game game(world);
  const Viewer viewer = game.Place({.levels = 1}, {});
  const Region before = game.At({0, 0, 0});
  const uint64_t received = game.client->stats().received_bytes;
  game.Forget();
  const HeightFunction dented = [](int64_t i, int64_t j) { return i == 9 && j == 130 ? 7.0F : Ramp(i, j); };
  ASSERT_TRUE(world.Import(GridOf(2, 1, 256), dented).ok());
  game.PollUntil([&] { return game.Count(VIC_EVENT_UPDATE) > 0; });
  EXPECT_EQ(before.heights()[130 * 257 + 9], Ramp(9, 130));
  EXPECT_NE(game.At({0, 0, 0}).buffer, before.buffer);
  game.Settle();
  ASSERT_EQ(game.Count(VIC_EVENT_UPDATE), 1U);
  EXPECT_EQ(game.Count(VIC_EVENT_LOAD) + game.Count(VIC_EVENT_UNLOAD) + game.Count(VIC_EVENT_NOT_READY), 0U);
  const vic_event update = game.Events(VIC_EVENT_UPDATE)[0];
  EXPECT_EQ(std::tuple(update.layers, update.first_row, update.row_count), std::tuple(1U, 128U, 64U));
  EXPECT_LT(game.client->stats().received_bytes - received, received / 4);
  game.ExpectSamples(dented);
}

TEST_F(PoolTest, EveryRegionOfAFullPoolIsUpdatedInPlace) {
  Game game(world, {.settings = {.region_slots = 81, .loads_per_poll = 3, .events_per_poll = 2}});
  const Viewer viewer = game.Place({.levels = 1}, Middle(10, 10));
  game.Forget();
  const HeightFunction raised = [](int64_t i, int64_t j) { return Ramp(i, j) + 1; };
  ASSERT_TRUE(world.Import(GridOf(24, 24), [](int64_t i, int64_t j) { return -Ramp(i, j); }).ok());
  ASSERT_TRUE(world.Import(GridOf(24, 24), raised).ok());
  game.Settle();
  EXPECT_EQ(game.Count(VIC_EVENT_UNLOAD), 0U);
  game.ExpectSamples(raised);
}

TEST_F(PoolTest, ATerrainOfAnotherShapeReplacesThePool) {
  {
    Game game(world, {.settings = {.bytes_per_poll = 20000}, .pool_allocator = buffers.Hooks()});
    const Viewer viewer = game.Place({}, Middle(3, 3));
    for (const Grid& grid : {GridOf(3, 3, 128), GridOf(30, 2), GridOf(24, 24)}) {
      ASSERT_TRUE(world.Import(grid).ok());
      game.Settle();
      EXPECT_EQ(game.client->terrain()->width, static_cast<uint64_t>(grid.size[0]));
      EXPECT_TRUE(viewer.ready());
      EXPECT_EQ(game.client->GroundAt(50, 50).level, 0);
      game.ExpectSamples();
    }
    EXPECT_EQ(game.Count(VIC_EVENT_DISCONNECTED), 0U);
  }
  EXPECT_EQ(buffers.live(), 0U);
}

TEST_F(PoolTest, ADistanceThatTheMemoryCannotHoldIsRefusedAndChangesNothing) {
  Game game(world, {.viewer = near, .max_pool_bytes = 1 << 20});
  Viewer viewer = game.Place(near, Middle(10, 10));
  const Status status = viewer.Set({.distance = 8, .levels = 1});
  EXPECT_EQ(status.code, VIC_ERROR_OUT_OF_MEMORY);
  EXPECT_THAT(status.message, HasSubstr("Distance 8 needs 361 region slots"));
  EXPECT_THAT(viewer.Set({.distance = 1000000}).message, HasSubstr("no memory could hold"));
  EXPECT_THAT(game.client->Set({.streaming = Streaming::kOff}).message, HasSubstr("The whole world needs"));
  EXPECT_FALSE(game.client->AddViewer({.distance = 8}));
  game.Settle();
  EXPECT_EQ(viewer.settings().distance, 1U);
  EXPECT_EQ(game.resident(), Block(9, 9, 11, 11));
}

TEST_F(PoolTest, OneGivenBeforeTheTerrainIsKnownIsReportedAndStreamsWhatFits) {
  Game game(world, {.viewer = {.distance = 20}, .max_pool_bytes = 1 << 20});
  const Viewer viewer = game.Place({.distance = 20}, Middle(10, 10));
  EXPECT_THAT(game.Events(VIC_EVENT_ERROR).at(0).text, HasSubstr("Distance 20 needs"));
  EXPECT_LE(game.client->stats().pool_bytes, 1U << 20);
  EXPECT_TRUE(viewer.ready() && game.client->stats().over_budget != 0);
}

TEST_F(PoolTest, AnAllocatorThatRunsOutIsReportedAndTheOldPoolGoesOn) {
  buffers.limit = 50;
  Game game(world, {.viewer = near, .pool_allocator = buffers.Hooks()});
  Viewer viewer = game.Place(near, Middle(10, 10));
  viewer.Set({.distance = 4, .levels = 1});
  game.Settle();
  EXPECT_EQ(game.Events(VIC_EVENT_ERROR).at(0).result, VIC_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(game.resident(), Block(8, 8, 12, 12));
}

}  // namespace
}  // namespace vicinity::test
