// The store, the import and the pyramid, on a real RocksDB.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

#include "daemon/store/keys.h"
#include "daemon/store/payload_cache.h"
#include "tests/daemon/world_fixture.h"

namespace vicinity::test {
namespace {

using testing::HasSubstr;

float Rough(int64_t i, int64_t j) { return static_cast<float>(Control(i * j, i + 3 * j) % 1000) / 10; }

TEST_F(WorldTest, EveryLevelSamplesLevelZeroUpToTheEdgeAndBoundsItsError) {
  std::mt19937 random(3);
  for (int round = 0; round < 6; ++round) {
    const auto below = [&](int limit) { return static_cast<int64_t>(random() % limit); };
    const Grid grid = {.region_size = 32,
                       .first = {-below(100) * (round % 2), -below(100) * (round % 2)},
                       .size = {2 + below(200), 2 + below(200)}};
    const glm::i64vec2 last = grid.first + grid.size - int64_t{1};
    ASSERT_TRUE(Import(grid, Rough).ok());
    for (int level = 0; level < grid.LevelCount(); ++level) {
      const int64_t step = int64_t{1} << level;
      const auto place = [&](int axis, int64_t index) {
        return std::clamp(index * step, grid.first[axis], last[axis]);
      };
      const auto holds_data = [&](int axis, int64_t index) {
        return std::abs(place(axis, index) - index * step) < step;
      };
      for (auto z = static_cast<int>(grid.Regions(1, level).first); z <= grid.Regions(1, level).last; ++z) {
        for (auto x = static_cast<int>(grid.Regions(0, level).first); x <= grid.Regions(0, level).last; ++x) {
          const RegionSamples region = Read({level, x, z});
          const auto* ids = reinterpret_cast<const uint16_t*>(region.layers[1].data());
          for (int n = 0; n < 33 * 33; ++n) {
            const int64_t i = x * 32 + n % 33;
            const int64_t j = z * 32 + n / 33;
            const float* h = region.heights() + n;
            if (!holds_data(0, i) || !holds_data(1, j)) {
              ASSERT_TRUE(std::isnan(*h));
              continue;
            }
            ASSERT_EQ(*h, Rough(place(0, i), place(1, j)));
            ASSERT_EQ(ids[n], static_cast<uint16_t>(Control(place(0, i), place(1, j))));
            if (n % 33 == 32 || n / 33 == 32 || !holds_data(0, i + 1) || !holds_data(1, j + 1)) continue;
            for (int64_t b = place(1, j); b <= place(1, j + 1); ++b) {
              for (int64_t a = place(0, i); a <= place(0, i + 1); ++a) {
                const double u =
                    static_cast<double>(a - place(0, i)) / static_cast<double>(place(0, i + 1) - place(0, i));
                const double v =
                    static_cast<double>(b - place(1, j)) / static_cast<double>(place(1, j + 1) - place(1, j));
                const double surface = u >= v ? h[0] + u * (h[1] - h[0]) + v * (h[34] - h[1])
                                              : h[0] + v * (h[33] - h[0]) + u * (h[34] - h[33]);
                ASSERT_LE(std::abs(surface - Rough(a, b)), region.error + 1e-3);
                ASSERT_TRUE(region.min_height <= Rough(a, b) && Rough(a, b) <= region.max_height);
              }
            }
          }
        }
      }
    }
  }
}

TEST_F(WorldTest, APlaneHasNoErrorAtAnyLevel) {
  ASSERT_TRUE(Import({.region_size = 32, .size = {108, 75}}, Ramp).ok());
  EXPECT_NEAR(Read({2, 0, 0}).error, 0, 1e-4);
}

TEST_F(WorldTest, ASmallHoleDoesNotGrowWithDistanceAndAVoidStays) {
  const auto height = [](int64_t i, int64_t j) {
    return (i == 64 && j == 16) || (i > 90 && j > 20) ? NAN : Ramp(i, j);
  };
  ASSERT_TRUE(Import(GridOf(4, 2), height).ok());
  EXPECT_EQ(world->terrain()->record().terrain().holes(), 1U + 38 * 44);
  EXPECT_EQ(world->terrain()->record().terrain().max_height(), Ramp(128, 20));
  EXPECT_TRUE(std::isnan(Read({0, 2, 0}).heights()[16 * 33]));
  // It lies on the edge between two regions of level 1, which must agree.
  EXPECT_EQ(Read({1, 0, 0}).heights()[8 * 33 + 32], Ramp(64, 16));
  EXPECT_EQ(Read({1, 1, 0}).heights()[8 * 33], Ramp(64, 16));
  EXPECT_TRUE(std::isnan(Read({2, 0, 0}).heights()[10 * 33 + 25]));
}

TEST_F(WorldTest, AnImportThatFailsInAnyWayLeavesTheOldTerrain) {
  ASSERT_TRUE(Import(GridOf(2, 1), Ramp).ok());
  const auto message = [](const absl::Status& status) { return std::string(status.message()); };
  const auto level = [](int64_t, int64_t) { return 1.0F; };
  const std::string flat = Region(0, 0, level);
  const auto second = [&](int x, const std::string& samples, bool cancel = false) {
    const auto import = Start(GridOf(3, 1));
    EXPECT_TRUE(import->AddSamples(0, 0, flat).ok());
    const absl::Status added = import->AddSamples(x, 0, samples);
    return message(added.ok() ? import->Commit([&] { return cancel; }).status() : added);
  };
  EXPECT_THAT(second(1, Region(1, 0, Ramp)),
              HasSubstr("region 0/1/0 and region 0/0/0 differ along their shared edge"));
  EXPECT_THAT(second(0, flat), HasSubstr("sent twice"));
  EXPECT_THAT(second(3, flat), HasSubstr("outside the terrain"));
  EXPECT_THAT(second(1, flat.substr(1)), HasSubstr("too few samples"));
  EXPECT_THAT(second(1, flat + "x"), HasSubstr("too many samples"));
  EXPECT_THAT(second(1, Region(1, 0, level), true), HasSubstr("cancelled"));
  EXPECT_THAT(message(Import(GridOf(1, 1), [](int64_t, int64_t) { return INFINITY; })),
              HasSubstr("infinite height"));
  EXPECT_THAT(message(Import(GridOf(1, 1), [](int64_t, int64_t) { return NAN; })), HasSubstr("no ground"));
  Reopen();
  EXPECT_EQ(world->terrain()->grid(), GridOf(2, 1));
  EXPECT_EQ(Read({0, 1, 0}).heights()[34], Ramp(33, 1));
}

TEST_F(WorldTest, WhatAnAbandonedImportStagedDoesNotShowInTheNext) {
  ASSERT_TRUE(Start(GridOf(2, 1))->AddSamples(1, 0, Region(1, 0, Ramp)).ok());
  {
    const auto import = Start(GridOf(2, 1));
    ASSERT_TRUE(import->AddSamples(1, 0, Region(1, 0, Ramp)).ok());
    int checks = 0;
    ASSERT_FALSE(import->Commit([&] { return ++checks > 1; }).ok());
  }
  {
    const auto import = Start(GridOf(2, 1));
    ASSERT_TRUE(import->AddSamples(0, 0, Region(0, 0, Ramp)).ok());
    ASSERT_TRUE(import->Commit([] { return false; }).ok());
  }
  Reopen();
  EXPECT_EQ(world->terrain()->ReadRecord({0, 1, 0}).value(), nullptr);
  EXPECT_EQ(Read({1, 0, 0}).heights()[1], Ramp(2, 0));
}

TEST_F(WorldTest, OpeningItAgainAndAgainLeavesNoMoreFiles) {
  ASSERT_TRUE(Import(GridOf(1, 1), Ramp).ok());
  const auto files_after = [&](int openings) {
    for (int i = 0; i < openings; ++i) Reopen();
    return std::distance(std::filesystem::directory_iterator(folder.path() + "/db"), {});
  };
  const auto settled = files_after(3);
  EXPECT_EQ(files_after(5), settled);
  EXPECT_EQ(Read({0, 0, 0}).heights()[1], Ramp(1, 0));
}

TEST_F(WorldTest, APayloadWithTheWrongBytesIsCaughtAndCanBeMended) {
  Store& store = world->store();
  const ContentHash hash = HashContent("right");
  EXPECT_TRUE(absl::IsDataLoss(store.GetPayload(hash).status()));
  ASSERT_TRUE(Stage(hash, "wrong").ok());
  EXPECT_THAT(std::string(store.GetPayload(hash).status().message()), HasSubstr("is damaged"));
  ASSERT_TRUE(Stage(hash, "right").ok());
  EXPECT_EQ(store.GetPayload(hash).value(), "right");
}

TEST_F(WorldTest, TheCacheKeepsWhatWasUsedLastWithinItsLimit) {
  std::vector<ContentHash> hashes;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    const std::string bytes(10000, letter);
    ASSERT_TRUE(Stage(hashes.emplace_back(HashContent(bytes)), bytes).ok());
  }
  PayloadCache cache(world->store(), 25000);
  for (const int index : {0, 1, 0, 2, 0, 1})
    EXPECT_EQ(cache.Get(hashes[index]).value()->front(), 'a' + index);
  EXPECT_EQ(cache.stats().hits, 2U);
  EXPECT_EQ(cache.stats().misses, 4U);
  EXPECT_FALSE(cache.Prefetch(hashes[3]));
  EXPECT_LE(cache.stats().bytes, 25000U);
  cache.SetCapacity(35000);
  EXPECT_TRUE(cache.Prefetch(hashes[3]));
  EXPECT_TRUE(cache.Get(hashes[3]).ok());
  EXPECT_EQ(cache.stats().hits, 3U);
}

TEST(Keys, NeighboursAcrossZeroSortNearEachOther) {
  std::vector<std::string> keys;
  for (int z = -100; z < 100; ++z) {
    for (int x = -100; x < 100; ++x) keys.push_back(RegionKey(1, {0, x, z}));
  }
  std::ranges::sort(keys);
  ASSERT_EQ(std::ranges::adjacent_find(keys), keys.end());
  const auto place = [&](int x, int z) {
    return std::ranges::lower_bound(keys, RegionKey(1, {0, x, z})) - keys.begin();
  };
  EXPECT_LT(std::abs(place(0, 0) - place(-1, -1)), 4);
  EXPECT_LT(std::abs(place(2, 2) - place(-1, -1)), 16);
  EXPECT_LT(keys.back(), GenerationPrefix(2));
  EXPECT_TRUE(keys.front().starts_with(std::string("base\0r", 6)));
}

}  // namespace
}  // namespace vicinity::test
