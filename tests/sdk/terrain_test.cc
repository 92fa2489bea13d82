// What a game reads from resident terrain.
#include <cmath>

#include "tests/sdk/game.h"

namespace vicinity::test {
namespace {

TEST(Terrain, ARegionHasItsClosingEdgeWithoutItsNeighbourAlsoAfterThatEdgeChanges) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(2, 1)).ok());
  Game left(world);
  Game right(world);
  const Viewer one = left.Place({.distance = 0, .levels = 1}, Middle(0, 0));
  const Viewer other = right.Place({.distance = 0, .levels = 1}, Middle(1, 0));
  const HeightFunction dented = [](int64_t i, int64_t j) { return i == 32 && j == 7 ? -0.1F : Ramp(i, j); };
  for (const HeightFunction& height : {HeightFunction(Ramp), dented}) {
    ASSERT_TRUE(world.Import(GridOf(2, 1), height).ok());
    left.Settle();
    right.Settle();
    for (int j = 0; j <= 32; ++j) {
      EXPECT_EQ(left.At({0, 0, 0}).heights()[j * 33 + 32], right.At({0, 1, 0}).heights()[j * 33]);
      EXPECT_EQ(left.client->GroundAt(32, j).height, height(32, j));
    }
  }
  EXPECT_EQ(left.client->GroundAt(32.01, 5).state, VIC_GROUND_NOT_LOADED);
}

TEST(Terrain, AFlatMapOfAnOddSizeHasNoLipAtAnyLevel) {
  const TestWorld world;
  ASSERT_TRUE(world
                  .Import({.region_size = 32, .size = {300, 142}},
                          [](int64_t i, int64_t j) { return i < 300 && j < 142 ? -50.0F : 0.0F; })
                  .ok());
  Game game(world);
  std::set<int> levels;
  Viewer viewer = game.Place({.distance = 0}, {});
  for (const Vec3& at :
       {Vec3{295, 0, 140}, Vec3{200, 0, 100}, Vec3{0, 0, 0}, Vec3{-200, 0, 0}, Vec3{-2000, 0, 0}}) {
    viewer.MoveTo(at);
    game.Settle();
    for (int n = 0; n < 604 * 288; ++n) {
      const int column = n % 604;
      const int row = n / 604;
      const double x = column / 2.0 - 1;
      const double z = row / 2.0 - 1;
      const Ground ground = game.client->GroundAt(x, z);
      const bool inside = x >= 0 && x <= 299 && z >= 0 && z <= 141;
      ASSERT_EQ(ground.state, inside ? VIC_GROUND_FOUND : VIC_GROUND_OUTSIDE) << x << ", " << z;
      ASSERT_TRUE(!inside || std::abs(ground.height + 50) < 1e-9) << x << ", " << z;
      levels.insert(ground.level);
    }
    for (const RegionId& id : game.resident()) {
      for (const float height : game.At(id).heights()) ASSERT_TRUE(height == -50 || std::isnan(height));
    }
  }
  EXPECT_EQ(levels, (std::set{0, 1, 2, 3, 4}));
}

TEST(Terrain, ACellIsTwoTrianglesAndAHoleRemovesThoseThatTouchIt) {
  const TestWorld world;
  const auto height = [](int64_t i, int64_t j) {
    return i == 1 && j == 1 ? 10.0F : i == 10 && j == 10 ? NAN : 0.0F;
  };
  ASSERT_TRUE(world.Import(GridOf(1, 1), height).ok());
  Game game(world);
  const Viewer viewer = game.Place({}, {});
  const auto at = [&](double x, double z) { return game.client->GroundAt(x, z); };
  EXPECT_DOUBLE_EQ(at(0.5, 0.5).height, 5) << "bilinear would give 2.5, and the other diagonal 0";
  EXPECT_DOUBLE_EQ(at(0.75, 0.25).height, 2.5);
  EXPECT_DOUBLE_EQ(at(0.125, 0.75).height, 1.25);
  EXPECT_THAT(at(0.75, 0.25).normal, testing::ElementsAre(0, testing::FloatEq(1 / std::sqrt(101.0F)),
                                                          testing::FloatEq(-10 / std::sqrt(101.0F))));

  // The six triangles around the sample make a hexagon.
  for (int n = 0; n < 25 * 25; ++n) {
    const int row = n / 25;
    const double dx = (n % 25 - 12) / 8.0;
    const double dz = (row - 12) / 8.0;
    const bool hole = std::abs(dx) < 1 && std::abs(dz) < 1 && std::abs(dx - dz) < 1;
    ASSERT_EQ(at(10 + dx, 10 + dz).state, hole ? VIC_GROUND_HOLE : VIC_GROUND_FOUND) << dx << ", " << dz;
  }
}

TEST(Terrain, WorksFarFromTheOriginAndOnBothSidesOfZeroWithSpacingPerAxis) {
  const TestWorld world;
  const Grid grid = {.region_size = 32,
                     .origin = {4e9, -7.3},
                     .spacing = {0.7, 92.6},
                     .first = {-96, -32},
                     .size = {161, 97}};
  ASSERT_TRUE(world.Import(grid).ok());
  Game game(world);
  const Viewer viewer = game.Place({}, {4e9 - 1, 0, -8});
  EXPECT_EQ(game.resident(0), Block(-3, -1, 1, 1));
  game.ExpectSamples();
  for (const auto& [i, j] : {std::pair(-96, -32), {64, 64}, {-1, 3}, {0, 0}}) {
    EXPECT_EQ(game.client->GroundAt(4e9 + i * 0.7, -7.3 + j * 92.6).height, Ramp(i, j));
  }
  game.client->SetOrigin({4e9, 100, 0});
  const Ground ground = game.client->GroundAt(4e9 + 0.35, -7.3);
  EXPECT_NEAR(ground.local[0], 0.35, 1e-5);
  EXPECT_NEAR(ground.local[1], 0.5 - 100, 1e-4);
  EXPECT_NEAR(ground.normal[0] / ground.normal[1], -1 / 0.7, 1e-5);
  EXPECT_NEAR(ground.normal[2] / ground.normal[1], -0.25 / 92.6, 1e-7);
  EXPECT_NEAR(game.At({0, -1, 0}).local[0], -32 * 0.7, 1e-5);
}

TEST(Terrain, RegionsMayLieHundredsOfMillionsOfRegionsOut) {
  const TestWorld world;
  constexpr int kFar = 300'000'000;
  const HeightFunction height = [](int64_t i, int64_t j) { return Ramp(i % 1000, j % 1000); };
  ASSERT_TRUE(
      world.Import({.region_size = 32, .first = {kFar * 32LL, -kFar * 32LL}, .size = {97, 97}}, height).ok());
  Game game(world);
  const Viewer viewer = game.Place({.distance = 1}, Middle(kFar, -kFar));
  EXPECT_EQ(game.resident(0), Block(kFar, -kFar, kFar + 1, -kFar + 1));
  EXPECT_TRUE(viewer.ready());
  game.ExpectSamples(height);
}

TEST(Terrain, AClientGetsOnlyTheLayersItChoseInItsOwnOrderAndAlignment) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(2, 2, 128)).ok());
  Game all(world, {.layers = {"control", "height"}, .row_alignment = 256});
  Game server(world, {.layers = {"height"}});
  const Viewer one = all.Place({}, {});
  const Viewer other = server.Place({}, {});
  all.ExpectSamples();
  server.ExpectSamples();
  EXPECT_STREQ(all.client->terrain()->layers[0].name, "control");
  EXPECT_EQ(all.client->terrain()->layers[1].row_pitch, 768U);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(all.At({0, 1, 1}).heights().data()) % 256, 0U);
  EXPECT_EQ(server.client->terrain()->layer_count, 1U);
  EXPECT_LT(server.client->stats().received_bytes, all.client->stats().received_bytes);
}

TEST(Terrain, TheRegionMapHoldsEachSlotPlusOneAndIsWrittenOnlyWhenItChanges) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(20, 20)).ok());
  Game game(world);
  Viewer viewer = game.Place({.distance = 1}, {});
  RegionMap map;
  for (const Vec3& at : {Middle(9, 3), Middle(10, 3), Middle(-900, 0)}) {
    viewer.MoveTo(at);
    game.Settle();
    ASSERT_TRUE(viewer.Refresh(map));
    EXPECT_FALSE(viewer.Refresh(map));
    ASSERT_EQ(map.cells.size(), 6U * 5 * 5);
    EXPECT_EQ(map.info.first_x[0] + 2, std::floor(at.x / 32));
    std::vector<uint32_t> expected(map.cells.size());
    for (const RegionId& id : game.resident()) {
      const int x = id.x - map.info.first_x[id.level];
      const int z = id.z - map.info.first_z[id.level];
      ASSERT_TRUE(x >= 0 && x < 5 && z >= 0 && z < 5) << ItemName(id.key());
      expected[(id.level * 5 + z) * 5 + x] = game.client->FindRegion({id.level, id.x, id.z})->slot + 1;
    }
    EXPECT_EQ(map.cells, expected);
  }
  viewer.Set({.distance = 4000});
  game.Settle();
  viewer.Refresh(map);
  EXPECT_EQ(map.info.side, 41U) << "it need be no wider than twice the terrain";
  EXPECT_EQ(map.cells.size() - std::ranges::count(map.cells, 0U), game.resident().size());
}

TEST(Terrain, UncoveredPatchesTileTheGroundExactlyOnceInEveryFrame) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(16, 16)).ok());
  Game game(world, {.settings = {.loads_per_poll = 1}});
  Viewer viewer = game.Place({.distance = 1}, Middle(1, 1));
  viewer.MoveTo(Middle(13, 10));
  std::vector<Patch> patches;
  game.PollUntil([&] {
    std::vector<int> drawn(256);
    for (const RegionId& id : game.resident()) {
      const Region region = game.At(id);
      game.client->Uncovered(game.client->FindRegion(region.id).value(), patches);
      for (const Patch& patch : patches) {
        const auto x = static_cast<int>((region.start_x + patch.x * region.spacing_x) / 32);
        const auto z = static_cast<int>((region.start_z + patch.z * region.spacing_z) / 32);
        const auto side = static_cast<int>(patch.cells * region.spacing_x / 32);
        for (int n = 0; n < side * side; ++n) ++drawn.at((z + n / side) * 16 + x + n % side);
      }
      for (int q = 0; q < 4; ++q) {
        EXPECT_EQ((region.covered >> q & 1) != 0,
                  game.resident().contains({id.level - 1, 2 * id.x + q % 2, 2 * id.z + q / 2}));
      }
    }
    EXPECT_EQ(drawn, std::vector(256, 1));
    return game.client->stats().settled != 0;
  });
}

}  // namespace
}  // namespace vicinity::test
