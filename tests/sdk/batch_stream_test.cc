// Batches of instances, from the real daemon.
#include <cstring>
#include <glm/gtc/quaternion.hpp>
#include <random>
#include <set>

#include "common/launcher.h"
#include "tests/sdk/forest_game.h"
#include "tests/support/process.h"

namespace vicinity::test {
namespace {

using testing::HasSubstr;

constexpr double kRange = 200;
const std::vector<double> kDistances = {20, 60, kRange};

// Two species on 512 x 512 m of hills.
class Batches : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(world.Import(GridOf(8, 8, 64), Hills).ok());
    forest.AddModel("pine", kDistances, 2);
    forest.AddModel("oak", kDistances, 2);
    v1::Placement& wood = forest.AddScatter("wood", {"pine", "oak"}, 512, 0.02);
    wood.mutable_scale()->set_min(0.5);
    wood.mutable_scale()->set_max(1.5);
    wood.set_align(0.5);
    ASSERT_EQ(forest.Import(world).status(), absl::OkStatus());
    planted = ReadPlanted(world);
    ASSERT_NEAR(planted.size(), 512 * 512 * 0.02, 200);
  }

  void ExpectFineEnough(const ForestGame& game, const glm::dvec3& position, double scale = 1) const {
    game.ExpectShown(planted, kRange * scale);
    for (const auto& [id, instance] : game.shown) {
      ASSERT_TRUE(instance.lod == 0 ||
                  glm::distance(instance.position, position) >= kDistances[instance.lod - 1] * scale);
      ASSERT_EQ(instance.merged, instance.lod == 2);
    }
  }

  TestWorld world;
  Forest forest;
  PlantedById planted;
  const glm::dvec3 middle{250, 22, 250};
};

TEST_F(Batches, EveryInstanceInRangeIsShownOnceInEveryFrame) {
  // Small polls spread each swap over many frames.
  ForestGame game(world, middle, {.settings = {.events_per_poll = 3}});
  game.range = kRange;
  ExpectFineEnough(game, middle);
  std::set<uint32_t> lods;
  for (const auto& [id, instance] : game.shown) lods.insert(instance.lod);
  EXPECT_EQ(lods, (std::set<uint32_t>{0, 1, 2}));

  std::mt19937 random(5);
  std::uniform_real_distribution<double> step(-40, 40);
  glm::dvec3 position = middle;
  for (int round = 0; round < 60 && !HasFatalFailure(); ++round) {
    position.x = std::clamp(position.x + step(random), 0.0, 512.0);
    position.z = std::clamp(position.z + step(random), 0.0, 512.0);
    // Short steps on a slow game may go back into what the daemon has let go, so only what is well in range
    // counts.
    game.range = kRange / 4;
    game.MoveTo(position);
    for (int frame = 0; frame < 4; ++frame) {
      game.client->Wait(std::chrono::milliseconds(2));
      game.Poll();
    }
    if (round % 2 == 0) continue;
    game.Settle();
    ExpectFineEnough(game, position);
  }
  EXPECT_GT(game.Count(VIC_EVENT_HIDE), 100U);
  EXPECT_THAT(game.errors, testing::IsEmpty());
}

TEST_F(Batches, AMergedMeshIsItsInstancesInPlace) {
  const ForestGame game(world, middle);
  size_t checked = 0;
  for (const Batch& batch : game.Batches()) {
    if (!batch.merged()) continue;
    // Both species have one material, so they are one draw call.
    ASSERT_EQ(batch.primitive_count, 1U);
    const vic_primitive& merged = batch.primitives()[0];
    const auto corner = [](std::span<const std::byte> data, const vic_primitive& primitive, size_t index,
                           size_t offset) {
      uint32_t vertex = 0;
      std::memcpy(&vertex, &data[primitive.index_offset + index * primitive.index_bytes],
                  primitive.index_bytes);
      glm::vec3 value;
      std::memcpy(&value, &data[primitive.vertex_offset + vertex * primitive.stride + offset], sizeof(value));
      return value;
    };
    size_t next = 0;
    for (const vic_run& run : batch.runs()) {
      const Asset mesh = game.client->Asset(game.client->FindAsset(run.lods[2].mesh).value_or(vic_item{}));
      const vic_primitive& source = mesh.primitives()[0];
      for (const vic_instance& instance : batch.instances(run)) {
        const glm::quat turn(instance.orientation.w, instance.orientation.x, instance.orientation.y,
                             instance.orientation.z);
        const glm::vec3 at(instance.position[0], instance.position[1], instance.position[2]);
        for (size_t index = 0; index < source.index_count; ++index, ++next, ++checked) {
          const glm::vec3 point = corner(batch.data(), merged, next, 0);
          ASSERT_LT(
              glm::distance(point, at + turn * (instance.scale * corner(mesh.data(), source, index, 0))),
              1e-3);
          ASSERT_LT(glm::distance(corner(batch.data(), merged, next, merged.normal),
                                  turn * corner(mesh.data(), source, index, source.normal)),
                    1e-5);
          for (int axis = 0; axis < 3; ++axis)
            ASSERT_TRUE(point[axis] >= batch.min[axis] && point[axis] <= batch.max[axis]);
        }
      }
    }
    ASSERT_EQ(next, merged.index_count);
  }
  EXPECT_GT(checked, 10000U);
}

TEST_F(Batches, PacingToAndFroAndShortStepsSwapNothing) {
  ForestGame game(world, middle, {}, {.lod_interval = 0, .lod_hysteresis = 0.2});
  for (int step = 0; step < 12; ++step) {
    if (step == 2) game.Forget();
    game.MoveTo(middle + glm::dvec3(step % 2 * 3.5, 0, 0));
    game.Settle();
  }
  EXPECT_EQ(game.Count(VIC_EVENT_LOAD) + game.Count(VIC_EVENT_UNLOAD), 0U);

  ForestGame idler(world, middle, {}, {.lod_interval = 50, .lod_hysteresis = 0});
  idler.Forget();
  idler.MoveTo(middle + glm::dvec3(49, 0, 0));
  idler.Settle();
  EXPECT_EQ(idler.Count(VIC_EVENT_LOAD) + idler.Count(VIC_EVENT_UNLOAD), 0U);
  ExpectFineEnough(idler, middle + glm::dvec3(49, 0, 0));
  idler.MoveTo(middle + glm::dvec3(70, 0, 0));
  idler.Settle();
  EXPECT_GT(idler.Count(VIC_EVENT_LOAD), 0U);
}

TEST_F(Batches, HeightAndTheViewersScaleCount) {
  ForestGame game(world, middle + glm::dvec3(0, 150, 0));
  game.ExpectShown(planted, kRange);
  for (const Batch& batch : game.Batches()) EXPECT_EQ(batch.lod, 2U);
  game.MoveTo(middle);
  ASSERT_TRUE(game.viewer.Set({.lod_scale = 2}).ok());
  game.Settle();
  ExpectFineEnough(game, middle, 2);
  ASSERT_TRUE(game.viewer.Set({.lod_scale = 0}).ok());
  game.Settle();
  EXPECT_EQ(game.client->stats().resident_batches + game.client->stats().resident_assets, 0U);
  EXPECT_THAT(game.viewer.Set({.lod_scale = 9}).message, HasSubstr("lod_scale must be from 0 to 8"));

  const ForestGame server(world, middle, {.asset_tags = std::vector<std::string>{"physics"}});
  EXPECT_EQ(server.client->stats().resident_batches, 0U);
  ExpectFineEnough(ForestGame(world, middle, {.settings = {.object_slots = 0}}), middle);
}

TEST_F(Batches, TwoViewersShareTheirBatchesAndTheFinerLodWins) {
  ForestGame game(world, middle);
  game.range = kRange;
  const glm::dvec3 there = middle + glm::dvec3(150, 0, 0);
  {
    Viewer other = game.client->AddViewer();
    other.MoveTo(ToVec3(there));
    game.Settle();
    ExpectFineEnough(game, middle);
    for (const auto& [id, instance] : game.shown)
      ASSERT_TRUE(instance.lod == 0 || glm::distance(instance.position, there) >= 20);
  }
  game.Settle();
  ExpectFineEnough(game, middle);
  EXPECT_EQ(game.client->stats().resident_batches,
            ForestGame(world, middle).client->stats().resident_batches);
}

TEST_F(Batches, InstancesLeaveWithTheirGroundAndABorderCostsOneRow) {
  const ViewerSettings near = {.distance = 1, .hysteresis = 0, .levels = 1};
  ForestGame game(world, {190, 22, 224}, {}, near);
  const auto expect_over = [&](double x) {
    for (const auto& [id, instance] : planted) {
      const glm::dvec3& at = instance.position;
      ASSERT_EQ(game.shown.contains(id), at.x >= x && at.x < x + 192 && at.z >= 128 && at.z < 320);
    }
  };
  expect_over(64);
  game.Forget();
  const double baked = world.Metric("vicinity_batches_baked_total");
  game.MoveTo({193, 22, 224});
  game.Settle();
  expect_over(128);
  // Three squares on each side. The middle ones are within 60 m plus the interval, so they have LOD 1 too.
  EXPECT_EQ(game.Count(VIC_EVENT_LOAD), 4U);
  EXPECT_EQ(game.Count(VIC_EVENT_UNLOAD), 4U);
  EXPECT_EQ(world.Metric("vicinity_batches_baked_total") - baked, 4);
}

TEST_F(Batches, AFullPoolGivesUpDetailAndSaysWhatToRaise) {
  const uint32_t wanted = ForestGame(world, middle).client->stats().resident_batches;
  for (const Settings& settings : {Settings{.batch_slots = wanted / 3}, Settings{.batch_bytes = 200000}}) {
    ForestGame game(world, middle, {.settings = settings});
    EXPECT_THAT(game.advice, testing::AllOf(HasSubstr("batch_slots"), HasSubstr("batch_bytes")));
    game.ExpectShown(planted, 30);
    game.MoveTo({400, 22, 400});
    game.Settle();
    game.ExpectShown(planted, 30);
    EXPECT_THAT(game.errors, testing::IsEmpty());
  }
}

TEST_F(Batches, FellingATreeWithAFullPoolUnloadsNothing) {
  const ForestGame roomy(world, middle);
  uint64_t data_bytes = 0;
  for (const Batch& batch : roomy.Batches()) data_bytes += batch.data_size;
  const uint64_t ground_bytes =
      ForestGame(world, middle, {}, {.lod_scale = 0}).client->stats().resident_bytes;
  EXPECT_GE(roomy.client->stats().resident_bytes, ground_bytes + data_bytes);

  ForestGame game(world, middle, {.settings = {.batch_bytes = data_bytes / 2}});
  ASSERT_NE(game.client->stats().over_budget, 0U);
  const auto nearest = *std::ranges::min_element(
      planted, {}, [&](const auto& tree) { return glm::distance(tree.second.position, middle); });
  game.Forget();
  ASSERT_EQ(
      game.Await(game.client->Submit(Edit().RemoveInstance(nearest.first, ToVec3(nearest.second.position)))),
      "");
  EXPECT_FALSE(game.shown.contains(nearest.first));
  EXPECT_GT(game.Count(VIC_EVENT_UPDATE), 0U);
  EXPECT_EQ(game.Count(VIC_EVENT_UNLOAD), 0U);
}

TEST_F(Batches, ASmallDensePatchIsNotTakenForTheWholeForest) {
  Forest wide;
  wide.AddModel("pine", {60, 200, 8000}, 2);
  wide.AddScatter("wood", {"pine"}, 10000, 0.01);
  wide.AddScatter("bed", {"pine"}, 10, 10);
  EXPECT_EQ(wide.Import(world).status(), absl::OkStatus());
}

TEST_F(Batches, ACrowdThatAGameHasPutIsShownUnmerged) {
  Forest bare;
  bare.AddModel("bush", {500}, 0);
  ASSERT_TRUE(bare.Import(world).ok());
  std::vector<vic_instance> bushes(80000, {.scale = 1});
  for (size_t i = 0; i < bushes.size(); ++i) {
    bushes[i].id = i;
    bushes[i].position[0] = static_cast<float>(i % 100);
  }
  ForestGame game(world, middle);
  ASSERT_EQ(game.Await(game.client->Submit(Edit().PutInstances("bush", {130, 0, 130}, bushes))), "");
  ASSERT_EQ(game.shown.size(), bushes.size());
  EXPECT_FALSE(game.shown.begin()->second.merged);
}

TEST_F(Batches, ClientsShareTheCache) {
  const ForestGame first(world, middle);
  const double baked = world.Metric("vicinity_batches_baked_total");
  EXPECT_GT(world.Metric("vicinity_batch_cache_bytes"), 0);
  ExpectFineEnough(ForestGame(world, middle), middle);
  EXPECT_EQ(world.Metric("vicinity_batches_baked_total"), baked);
}

TEST_F(Batches, ADaemonWithoutACacheBakesAgainToSend) {
  world.StopDaemon();
  Process daemon({Program("vicinityd"), "--world", world.path(), "--batch-cache", "0"});
  ASSERT_TRUE(Eventually([&] { return FindDaemon(world.path()).has_value(); }));
  ExpectFineEnough(ForestGame(world, middle), middle);
  EXPECT_EQ(world.Metric("vicinity_batch_cache_bytes"), 0);
  world.StopDaemon();
}

TEST_F(Batches, ANewConnectionOrRecipeSendsOnlyTheDifference) {
  ForestGame game(world, middle);
  game.range = kRange;
  game.MoveTo(middle + glm::dvec3(9, 0, 0));
  game.Settle();
  game.Forget();
  world.KillDaemon();
  game.PollUntil([&] { return game.client->stats().connections == 2; });
  game.Settle();
  for (const uint32_t type : {VIC_EVENT_LOAD, VIC_EVENT_UPDATE, VIC_EVENT_UNLOAD, VIC_EVENT_HIDE})
    EXPECT_EQ(game.Count(type), 0U) << type;

  v1::Placement& copse = forest.AddScatter("copse", {"oak"}, 1, 0.02);
  copse.clear_plot();
  AddRectangle(*copse.mutable_plot(), 258, 258, 286, 286);
  ASSERT_TRUE(forest.Import(world).value().changed());
  game.Settle();
  const PlantedById more = ReadPlanted(world);
  EXPECT_GT(more.size(), planted.size());
  game.ExpectShown(more, kRange);
  EXPECT_THAT(game.Count(VIC_EVENT_UPDATE), testing::AllOf(testing::Ge(1U), testing::Le(4U)));
  EXPECT_EQ(game.Count(VIC_EVENT_UNLOAD), 0U);
  EXPECT_FALSE(forest.Import(world).value().changed());

  game.range = 0;
  ASSERT_TRUE(Forest().Import(world).ok());
  game.Settle();
  EXPECT_EQ(game.client->stats().resident_batches + game.client->stats().resident_assets, 0U);
  EXPECT_THAT(game.errors, testing::IsEmpty());
}

TEST(OneLod, HasNoSwapsAndNeedsNoTerrainAtAFixedHeight) {
  const TestWorld world;
  Forest forest;
  forest.AddModel("buoy", {100});
  v1::Placement& buoys = forest.AddScatter("buoys", {"buoy"}, 1, 0.01);
  buoys.clear_plot();
  AddRectangle(*buoys.mutable_plot(), -9e6 - 300, 5e6, -9e6 + 300, 5e6 + 200);
  buoys.set_height(-3000);
  ASSERT_TRUE(forest.Import(world).ok());
  const PlantedById planted = ReadPlanted(world);
  ForestGame game(world, {-9e6, -3000, 5e6 + 100});
  EXPECT_GT(game.shown.size(), 300U);
  game.ExpectShown(planted, 100);
  for (const Batch& batch : game.Batches())
    EXPECT_TRUE(batch.shown != 0 && batch.lod == 0 && !batch.merged());
  game.MoveTo({1e300, 0, -1e300});
  game.Settle();
  EXPECT_TRUE(game.shown.empty());
}

TEST_F(Batches, WhatCannotBeStreamedIsRefusedAndTheOldForestStays) {
  const auto refusal = [&](const std::function<void(Forest&)>& spoil) {
    Forest bad = forest;
    spoil(bad);
    return std::string(bad.Import(world).status().message());
  };
  EXPECT_THAT(refusal([](Forest& bad) { bad.AddScatter("moss", {"pine"}, 9000, 50); }),
              HasSubstr("the limit is 250 million"));
  EXPECT_THAT(refusal([](Forest& bad) { bad.AddScatter("moss", {"pine"}, 9, NAN); }),
              HasSubstr("its density"));
  EXPECT_THAT(refusal([](Forest& bad) { bad.AddScatter("moss", {"elm"}, 9, 1); }),
              HasSubstr("the model \"elm\", and there is none"));
  EXPECT_THAT(refusal([](Forest& bad) { bad.AddScatter("wood", {"oak"}, 9, 1); }),
              HasSubstr("two scatters or districts"));
  EXPECT_THAT(refusal([](Forest& bad) { bad.AddModel("elm", {50, 50}); }), HasSubstr("must rise"));
  EXPECT_THAT(
      refusal([](Forest& bad) { bad.AddModel("elm", {50}).mutable_lods(0)->mutable_mesh()->set_low(1); }),
      HasSubstr("names an asset"));
  EXPECT_THAT(refusal([](Forest& bad) {
                bad.AddModel("grass", {20000}, 0);
                bad.AddScatter("lawn", {"grass"}, 3000, 10);
              }),
              HasSubstr("a batch of its LOD 0 would hold"));

  Forest denser = forest;
  denser.population.mutable_placements(0)->mutable_scatter()->set_density(0.04);
  EXPECT_NEAR(denser.Import(world, /*dry_run=*/true).value().summary().instances(), 512 * 512 * 0.04, 300);
  world.StopDaemon();
  EXPECT_EQ(ReadPlanted(world), planted);
}

}  // namespace

}  // namespace vicinity::test
