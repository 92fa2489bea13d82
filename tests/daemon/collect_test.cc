// The collection of payloads, on a real RocksDB.
#include <filesystem>
#include <thread>

#include "tests/daemon/world_fixture.h"

namespace vicinity::test {
namespace {

// Heights that hardly compress, and differ everywhere from one seed to the next.
HeightFunction Noise(int seed) {
  return [seed](int64_t i, int64_t j) {
    return static_cast<float>(Hash64(AsBytes(std::span<const int64_t>(std::array<int64_t, 3>{i, j, seed}))) %
                              999983);
  };
}

class CollectTest : public WorldTest {
 protected:
  uintmax_t DiskBytes() const {
    uintmax_t bytes = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
      std::error_code gone;
      if (const uintmax_t size = entry.file_size(gone); !gone) bytes += size;
    }
    return bytes;
  }
  void Collect() {
    world->collector().Request();
    ASSERT_THAT(world->collector().Run(), IsOk());
  }
  void ExpectWhole(const std::string& overlay) {
    const Grid grid = View(overlay)->grid();
    for (int level = 0; level < grid.LevelCount(); ++level) {
      for (int z = 0; z <= grid.Regions(1, level).last; ++z) {
        for (int x = 0; x <= grid.Regions(0, level).last; ++x) EXPECT_NO_THROW(Read({level, x, z}, overlay));
      }
    }
  }

  const Grid grid_ = GridOf(4, 4, 128);
};

TEST_F(CollectTest, RepeatedImportsDoNotGrowTheDisk) {
  uintmax_t first = 0;
  for (int seed = 0; seed < 6; ++seed) {
    ASSERT_THAT(Import(grid_, Noise(seed)), IsOk());
    ASSERT_THAT(world->collector().Run(), IsOk());
    if (seed == 0) first = DiskBytes();
    EXPECT_TRUE(Eventually([&] { return DiskBytes() < first + first / 4; }))
        << DiskBytes() << " after " << first;
  }
  ExpectWhole("base");
}

TEST_F(CollectTest, AFailedImportLeavesNoFiles) {
  ASSERT_THAT(Import(grid_, Noise(0)), IsOk());
  Collect();
  const uintmax_t before = DiskBytes();
  {
    // Enough to spill out of memory.
    const auto import = Start(GridOf(16, 1, 1024));
    for (int x = 0; x < 16; ++x) ASSERT_THAT(import->AddSamples(x, 0, Region(x, 0, Noise(1), 1024)), IsOk());
    ASSERT_TRUE(Eventually([&] { return DiskBytes() > before + (32 << 20); }));
  }
  EXPECT_LT(DiskBytes(), before + (64 << 10));
}

TEST_F(CollectTest, WhatAnOverlayDerivedStaysUntilItIsDiscarded) {
  ASSERT_THAT(Import(grid_, Noise(0)), IsOk());
  for (int z = 10; z < 512; z += 64) ASSERT_THAT(Apply("a", {Fill({{0, 512}, {z, z}}, 1)}), IsOk());
  ExpectWhole("a");
  const ContentHash derived = PayloadOf(View("a")->Resolve({0, 0, 0}).value()->layers(0), 0);
  ASSERT_THAT(world->SaveDerived(), IsOk());
  Reopen();
  // Garbage, so that the store is rewritten.
  ASSERT_THAT(Stage(HashContent(std::string(1 << 20, 'x')), std::string(1 << 20, 'x')), IsOk());
  Collect();
  EXPECT_FALSE(world->store().GetPayload(HashContent(std::string(1 << 20, 'x'))).ok());
  EXPECT_THAT(world->store().GetPayload(derived).status(), IsOk());
  ASSERT_THAT(Discard("a"), IsOk());
  ASSERT_THAT(world->collector().Run(), IsOk());
  EXPECT_FALSE(world->store().GetPayload(derived).ok());
  ExpectWhole("base");
}

TEST_F(CollectTest, ADiscardedOverlayGivesItsRoomBack) {
  ASSERT_THAT(Import(grid_, Noise(0)), IsOk());
  Collect();
  const uintmax_t before = DiskBytes();
  ASSERT_THAT(Apply("a", {Fill({{0, 512}, {0, 512}}, 1)}), IsOk());
  Collect();
  ASSERT_GT(DiskBytes(), before + (512 << 10));
  Reopen();
  ExpectWhole("base");
  ASSERT_THAT(Discard("a"), IsOk());
  ASSERT_THAT(world->collector().Run(), IsOk());
  EXPECT_TRUE(Eventually([&] { return DiskBytes() < before + (128 << 10); }));
}

TEST_F(CollectTest, APayloadThatIsWrittenDuringACollectionStays) {
  const std::string garbage(1 << 20, 'x');
  const auto wanted = std::make_shared<const std::string>("wanted again");
  ASSERT_THAT(Stage(HashContent(garbage), garbage), IsOk());
  ASSERT_THAT(Stage(HashContent(*wanted), *wanted), IsOk());
  std::atomic<bool> cancelled = false;
  const auto mark_nothing = [&](const Snapshot&, Store::Marks&) {
    Batch batch;
    batch.PutPayload(HashContent(*wanted), wanted);
    return world->store().Write(batch, Store::Durability::kLazy);
  };
  ASSERT_THAT(world->store().Collect(mark_nothing, world->write_mutex(), cancelled), IsOk());
  EXPECT_FALSE(world->store().GetPayload(HashContent(garbage)).ok());
  EXPECT_THAT(world->store().GetPayload(HashContent(*wanted)).status(), IsOk());
}

TEST_F(CollectTest, EditsCommitsAndCopiesLoseNothingToCollectionsBesideThem) {
  const Grid grid = GridOf(2, 2, 128);
  ASSERT_THAT(Import(grid, Noise(0)), IsOk());
  std::jthread upkeep([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      EXPECT_THAT(world->SaveDerived(), IsOk());
      Collect();
    }
  });
  for (int round = 0; round < 40; ++round) {
    // Values recur, so payloads that have become garbage are wanted again.
    ASSERT_THAT(
        Apply("a", {Fill({{0, 256}, {round % 4 * 64, round % 4 * 64}}, static_cast<float>(round % 3))}),
        IsOk());
    ExpectWhole("a");
    ASSERT_THAT(round % 3 == 0 ? Commit("a", true) : Copy("a", "b", true), IsOk());
    ASSERT_THAT(Apply("base", {Poke(round % 2, 200, static_cast<float>(round % 4))}), IsOk());
    if (round % 8 == 7) {
      ASSERT_THAT(Import(grid, Noise(round / 8 % 2), true), IsOk());
    }
    for (const char* name : {"b", "base"}) ExpectWhole(name);
  }
}

}  // namespace
}  // namespace vicinity::test
