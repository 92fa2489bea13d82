#include "proto/grid.h"

#include <gtest/gtest.h>

#include <cmath>

#include "proto/reach.h"
#include "tests/support/test_world.h"

namespace vicinity::test {
namespace {

TEST(Grid, CountsRegionsAndLevels) {
  const Grid tile = {.region_size = 256, .size = {1201, 257}};
  EXPECT_EQ(tile.Regions(0, 0), (Range{0, 4}));
  EXPECT_EQ(tile.Regions(1, 0), (Range{0, 0}));
  EXPECT_EQ(tile.LevelCount(), 4);
  const Grid around_zero = {.region_size = 32, .first = {-96, -32}, .size = {129, 33}};
  EXPECT_EQ(around_zero.Regions(0, 0), (Range{-3, 0}));
  EXPECT_EQ(around_zero.LevelCount(), 3);
}

TEST(Grid, FindsRegionsByFloorDivision) {
  const Grid grid = {.region_size = 32, .origin = {10, 0}, .spacing = {2, 1}, .size = {33, 33}};
  EXPECT_EQ(grid.RegionAt(0, 0, 10), 0);
  EXPECT_EQ(grid.RegionAt(0, 0, 9.999), -1);
  EXPECT_EQ(grid.RegionAt(0, 1, 10 - 129), -2);
  EXPECT_GT(grid.RegionAt(0, 0, 1e308), 1 << 29);
}

TEST(Grid, RefusesWhatItCannotHold) {
  EXPECT_TRUE(GridOf(1, 1).Validate().ok());
  for (const Grid& grid : {GridOf(1, 1, 16), GridOf(1, 1, 48), GridOf(1, 1, 4096), Grid{.size = {1, 9}},
                           Grid{.spacing = {0, 1}, .size = {9, 9}}, Grid{.spacing = {1, NAN}, .size = {9, 9}},
                           Grid{.origin = {INFINITY, 0}, .size = {9, 9}}, Grid{.size = {INT64_MAX, 9}},
                           Grid{.first = {INT64_MIN, 0}, .size = {9, 9}}}) {
    EXPECT_TRUE(absl::IsInvalidArgument(grid.Validate()));
  }
}

TEST(Reach, GivesTheSlotCountsOfTerrain3D) {
  const Grid grid = GridOf(1000, 1000);
  const auto slots = [&](const Reach& reach) { return RequiredSlots(grid, {&reach, 1}); };
  EXPECT_EQ(slots({.distance = 4, .levels = 1}), 121U);
  EXPECT_EQ(slots({.distance = 1, .levels = 1}), 25U);
  EXPECT_EQ(MaxDistance(grid, {.levels = 1}, 1024), 14);
  EXPECT_EQ(MaxDistance(grid, {.levels = 1}, 8), -1);
  // Gauss's circle problem, for radius 5.
  EXPECT_EQ(slots({.distance = 4, .circle = true, .levels = 1}), 81U);
}

TEST(Reach, NeedsNoMoreSlotsThanTheWorldHasRegions) {
  const std::vector<Reach> viewers(10, Reach{.distance = 100});
  EXPECT_EQ(RequiredSlots(GridOf(5, 5), viewers), 25U + 9 + 4 + 1);
}

TEST(Reach, EachLevelWantsTheParentOfAllThatTheFinerOneRetains) {
  for (uint32_t setting = 0; setting < 12 * 6 * 2 * 2; ++setting) {
    const Reach reach = {
        .distance = setting % 12, .hysteresis = setting / 12 % 6, .circle = setting / 72 % 2 == 1};
    const int level = static_cast<int>(setting / 144);
    const Window fine = RetainedWindow(reach, level);
    for (int64_t dz = -fine.radius; dz <= fine.radius; ++dz) {
      for (int64_t dx = fine.Row(dz).first; dx <= fine.Row(dz).last; ++dx) {
        for (const int corner : {0, 1, 2, 3}) {
          ASSERT_TRUE(WantedWindow(reach, level + 1)
                          .Row(((corner >> 1) + dz) >> 1)
                          .Contains(((corner & 1) + dx) >> 1))
              << setting;
        }
      }
    }
  }
}

}  // namespace
}  // namespace vicinity::test
