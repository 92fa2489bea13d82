#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <map>
#include <random>
#include <set>
#include <thread>

#include "tests/bake/town.h"
#include "tests/support/seeds.h"

namespace vicinity::test {
namespace {

using ::testing::HasSubstr;

constexpr double kNoGround = std::numeric_limits<double>::quiet_NaN();
constexpr glm::dvec2 kFarAway(5e6, -5e6);

bool Same(const Instance& a, const Instance& b) {
  return a.id == b.id && a.position == b.position && a.orientation == b.orientation && a.scale == b.scale &&
         a.model == b.model;
}

// `all` is in order of id.
bool Has(const std::vector<Instance>& all, const Instance& one) {
  const auto found = std::ranges::lower_bound(all, one.id, {}, &Instance::id);
  return found != all.end() && Same(*found, one);
}

bool AnyCovers(const std::vector<Drawn>& all, const glm::dvec2& point) {
  return std::ranges::any_of(all, [&](const Drawn& one) { return one.Covers(point); });
}

std::vector<Drawn> All(Built built) {
  built.buildings.insert(built.buildings.end(), built.tiles.begin(), built.tiles.end());
  return built.buildings;
}

// Its parameter is a preset.
class District : public ::testing::TestWithParam<std::string> {
 protected:
  District() : town_(GetParam()) {
    town_.district().set_angle(25);
    town_.AddBuilding({9, 7}, {4.5, -3.5});
    town_.AddBuilding({12, 10});
  }

  Town town_;
};

INSTANTIATE_TEST_SUITE_P(Presets, District, ::testing::Values("village", "town", "city"),
                         [](const auto& test) { return test.param; });

TEST(RandomDistrict, HasNoOverlapsNoFlickerAndTruthfulLimits) {
  size_t buildings = 0;
  for (uint64_t seed = 0; seed < SeedCount(60); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const auto between = [&](double low, double high) {
      return std::uniform_real_distribution(low, high)(random);
    };
    Town town(seed % 2 == 0 ? "village" : "city", 180, seed % 4 < 2 ? kFarAway : glm::dvec2(0));
    town.placement().set_seed(seed);
    town.district().set_angle(between(-360, 360));
    town.district().set_block_width(between(20, 120));
    town.district().set_block_depth(between(20, 120));
    town.district().set_street_width(between(3, 20));
    town.district().set_lot_width(between(1, 40));
    town.district().set_setback(std::max(between(-4, 4), 0.0));
    town.district().set_fill(1);
    const double room = std::min({town.district().block_width(), town.district().block_depth(), 67.0}) - 7;
    for (int model = 0; model < 4; ++model) {
      const double most = model == 0 ? 2 : room / 1.5;
      const std::array numbers = {between(1, most), between(1, most), between(-10, 10), between(-10, 10)};
      town.AddBuilding({numbers[0], numbers[1]}, {numbers[2], numbers[3]});
    }
    const std::array street = {between(1, 3), between(1, 3), between(-2, 2), between(-2, 2)};
    town.SetStreet({street[0], street[seed % 3 == 0 ? 1 : 0]}, {street[2], street[3]});
    SetInterval(town.placement().mutable_scale(), 0.5, 1.5);
    if (seed % 5 < 2) SetInterval(town.placement().mutable_rotation(), -180, 180);

    const Built built = town.Build();
    const std::vector<Drawn> all = All(built);
    const auto placer = town.MakePlacer().value();
    std::set<uint64_t> ids;
    for (const Drawn& one : all) {
      const Instance& instance = one.instance;
      ASSERT_TRUE(ids.insert(instance.id).second && instance.id >> 63 == 1);
      const Site::Model& model =
          instance.model == Town::kStreet ? *town.site().street() : town.site().mix()[instance.model];
      ASSERT_LE(instance.scale, static_cast<float>(placer->MaxScale(town.site(), model)));
      for (int corner = 0; corner < 4; ++corner)
        ASSERT_LE(glm::distance(one.Corner(corner), OnMap(instance.position)), placer->ground_reach() + 1e-4);
    }
    for (size_t i = 0; i < built.buildings.size(); ++i) {
      for (size_t j = i + 1; j < all.size(); ++j)
        ASSERT_LT(SharedArea(all[i], all[j]), 1e-6) << all[j].instance.model;
    }
    for (size_t i = built.buildings.size(); i < all.size(); ++i) {
      for (size_t j = i + 1; j < all.size(); ++j) {
        if (std::abs(all[i].instance.position.y - all[j].instance.position.y) > 0.01) continue;
        ASSERT_LT(SharedArea(all[i], all[j]), 1e-6) << "Tiles would flicker.";
      }
    }
    EXPECT_FALSE(built.buildings.empty());
    buildings += built.buildings.size();
  }
  EXPECT_GT(buildings, 50 * SeedCount(60));
}

TEST_P(District, BuildingsFaceAStreetAcrossTheirOwnYard) {
  town_.SetOutline(
      {kFarAway, kFarAway + glm::dvec2(500, 0), kFarAway + 500.0, kFarAway + glm::dvec2(0, 500)});
  const Built built = town_.Build();
  const MapRect inner = town_.site().bounds().Grown(-30);
  const double setback = town_.district().setback();
  const bool loose = GetParam() == "village";
  int checked = 0;
  for (const Drawn& building : built.buildings) {
    if (!inner.Contains(building.At(0.5, 1))) continue;
    double yard = 0;
    for (int step = 0; step < 200; ++step) {
      yard = 0.005 + step * 0.1;
      const glm::dvec2 point = building.At(0.5, 1) + building.Facing() * yard;
      ASSERT_FALSE(AnyCovers(built.buildings, point));
      if (AnyCovers(built.tiles, point)) break;
    }
    EXPECT_GE(yard, setback);
    EXPECT_LE(yard, setback + (loose ? 10 : 0.01));
    ++checked;
  }
  EXPECT_GT(checked, 60);
}

TEST(GridDistrict, IsTurnedByItsAngleAndBuildingsByTheirRotationToo) {
  Town town("town");
  town.AddBuilding({8, 6});
  town.district().set_angle(20);
  SetInterval(town.placement().mutable_rotation(), 10, 10);
  const Built built = town.Build();
  const auto bearings = [](const std::vector<Drawn>& all) {
    std::set<int64_t> degrees;
    for (const Drawn& one : all)
      degrees.insert(std::lround(glm::degrees(std::atan2(one.Facing()[0], one.Facing()[1]))));
    return degrees;
  };
  EXPECT_THAT(bearings(built.tiles), ::testing::ElementsAre(20, 110));
  EXPECT_THAT(bearings(built.buildings), ::testing::ElementsAre(-150, -60, 30, 120));
}

TEST(GridDistrict, HasBlocksOfVariedSizes) {
  Town town("town", 600);
  town.AddBuilding({8, 6});
  std::set<int64_t> streets;
  for (const Drawn& tile : town.Build().tiles) {
    if (tile.Facing()[1] > 0.99) streets.insert(std::lround(tile.instance.position.x));
  }
  std::set<int64_t> widths;
  for (auto street = std::next(streets.begin()); street != streets.end(); ++street)
    widths.insert(*street - *std::prev(street) - 6);
  ASSERT_GT(widths.size(), 5);
  EXPECT_GE(*widths.begin(), 72 * 0.75);
  EXPECT_LE(*widths.rbegin(), 72 * 1.25);
}

TEST_P(District, LotsGrowToFitTheirBuildings) {
  town_.AddBuilding({40, 40});
  town_.AddBuilding({1, 1});
  std::map<uint32_t, int> counts;
  for (const Drawn& building : town_.Build().buildings) ++counts[building.instance.model];
  for (uint32_t model = 0; model < 4; ++model) EXPECT_GE(counts[model], 3) << model;
}

TEST_P(District, FillBuildsOnThatShareOfTheSameLots) {
  town_.SetOutline({{0, 0}, {1000, 0}, {1000, 1000}, {0, 1000}});
  town_.district().clear_street_model();
  town_.district().set_fill(1);
  const std::vector<Instance> full = town_.Place();
  town_.district().set_fill(0.4);
  const Built some = town_.Build();
  EXPECT_TRUE(some.tiles.empty());
  EXPECT_NEAR(static_cast<double>(some.buildings.size()) / static_cast<double>(full.size()), 0.4, 0.06);
  for (const Drawn& building : some.buildings) EXPECT_TRUE(Has(full, building.instance));
}

TEST_P(District, LiesWhollyInsideItsPlotAndOutsideExclusions) {
  town_.SetOutline({{0, 0}, {600, 0}, {0, 600}});
  std::vector<glm::dvec2> wells;
  for (int i = 0; i < 40; ++i) {
    wells.emplace_back(20 + 37 * (i % 8), 30 + 53 * (i / 8));  // NOLINT(bugprone-integer-division)
    v1::Circle& circle = *town_.placement().add_exclusions()->add_circles();
    circle.set_x(wells.back()[0]);
    circle.set_z(wells.back()[1]);
    circle.set_radius(1);
  }
  const Built built = town_.Build();
  EXPECT_GT(built.buildings.size(), 40);
  for (const Drawn& one : All(built)) {
    for (const glm::dvec3& corner : one.corners)
      EXPECT_TRUE(corner.x > 0 && corner.z > 0 && corner.x + corner.z < 600);
    for (const glm::dvec2& well : wells) EXPECT_GE(one.DistanceTo(well), 1);
  }
}

TEST_P(District, KeepsOffSteepGroundHolesAndTheEdge) {
  // A bank of 20 degrees, narrower than a house, and holes as small as one missing sample makes.
  const auto hole = [](double x, double z) {
    return glm::dvec2(std::round(x / 23), std::round(z / 23)) * 23.0;
  };
  const FunctionGround ground([&](double x, double z) {
    return z > 150 || glm::distance(hole(x, z), {x, z}) < 0.75 ? kNoGround : 0.364 * std::clamp(x, 0.0, 2.0);
  });
  const auto on_bank = [](const Drawn& one) {
    const auto [least, most] =
        std::ranges::minmax(one.corners, {}, [](const glm::dvec3& at) { return at.x; });
    return least.x < 2 && most.x > 0;
  };
  const Built built = town_.Build(ground);
  EXPECT_GT(built.buildings.size(), 20);
  EXPECT_TRUE(std::ranges::none_of(built.buildings, on_bank));
  for (const Drawn& one : All(built)) {
    EXPECT_FALSE(one.Covers(hole(one.At(0.5, 0.5)[0], one.At(0.5, 0.5)[1])));
    for (const glm::dvec3& corner : one.corners) EXPECT_LE(corner.z, 150.01);
  }
}

TEST_P(District, BuildingsStandUprightAtTheLowestGroundWithinTheLimits) {
  const auto slope = [](double degrees) {
    return FunctionGround([=](double x, double) { return x * std::tan(glm::radians(degrees)); });
  };
  EXPECT_FALSE(town_.Build(slope(11.5)).buildings.empty());
  EXPECT_TRUE(town_.Build(slope(12.5)).buildings.empty());

  SetInterval(town_.placement().mutable_slope(), 0, 46);
  SetInterval(town_.placement().mutable_altitude(), -100, 120);
  town_.placement().set_offset(-0.25);
  const Built built = town_.Build(slope(45));
  EXPECT_GT(built.buildings.size(), 10);
  for (const Drawn& building : built.buildings) {
    const auto [low, high] =
        std::ranges::minmax(building.corners, {}, [](const glm::dvec3& at) { return at.x; });
    for (const glm::dvec3& corner : building.corners) EXPECT_NEAR(corner.y, low.x - 0.25, 1e-4);
    EXPECT_TRUE(low.x >= -100 && high.x <= 120);
  }
  EXPECT_FALSE(built.tiles.empty());
  for (const Drawn& tile : built.tiles) EXPECT_NEAR(tile.instance.position.x, 10, 110);
}

TEST_P(District, AFixedHeightNeedsNoGroundUnlessThereAreLimits) {
  const FunctionGround none([](double, double) { return kNoGround; });
  const size_t count = town_.Place().size();
  town_.placement().set_height(50);
  town_.placement().set_offset(2);
  const Built built = town_.Build(none);
  EXPECT_EQ(built.buildings.size() + built.tiles.size(), count);
  for (const Drawn& building : built.buildings) EXPECT_EQ(building.instance.position.y, 52);
  for (const Drawn& tile : built.tiles) EXPECT_NEAR(tile.instance.position.y, 52.055, 0.045);
  SetInterval(town_.placement().mutable_slope(), 0, 10);
  EXPECT_TRUE(town_.Place(none).empty());
  EXPECT_EQ(town_.Place().size(), count);
}

TEST_P(District, PavingIsAsWideAsTheStreetAndJoinsUpWithoutGaps) {
  town_.SetStreet({3, 3}, {1.5, 1.5});
  town_.SetOutline({{-450, -450}, {450, -450}, {450, 450}, {-450, 450}});
  const std::vector<Drawn> tiles = town_.Build().tiles;
  const double width = town_.district().street_width();
  const MapRect inner = MapRect::Around({0, 0}, 100);
  std::vector<bool> reached(tiles.size());
  std::vector<const Drawn*> open = {
      &*std::ranges::find_if(tiles, [&](const Drawn& tile) { return inner.Contains(tile.Corner(0)); })};
  while (!open.empty()) {
    const Drawn& tile = *open.back();
    open.pop_back();
    ASSERT_NEAR(glm::distance(tile.Corner(0), tile.Corner(1)), width, 1e-4);
    for (size_t i = 0; i < tiles.size(); ++i) {
      const Drawn& next = tiles[i];
      if (SharedArea(tile, next) < 1e-3) continue;
      if (!reached[i]) open.push_back(&next);
      reached[i] = true;
      if (glm::dot(tile.Facing(), next.Facing()) < 0.9) continue;
      for (int step = 0; step < 40; ++step) {
        const double side = step < 20 ? 0.05 : 0.95;
        const glm::dvec2 point = glm::mix(tile.At(side, 0.5), next.At(side, 0.5), step % 20 / 20.0);
        ASSERT_TRUE(tile.Covers(point) || next.Covers(point));
      }
    }
  }
  for (size_t i = 0; i < tiles.size(); ++i) EXPECT_TRUE(reached[i] || !inner.Contains(tiles[i].Corner(0)));
}

TEST_P(District, PavingLiesOnASlopeAndStopsAtACliff) {
  town_.SetStreet({2, 2}, {1, -1});
  const auto height = [](double x, double z) { return 0.2 * x - 0.15 * z; };
  const std::vector<Drawn> tiles = town_.Build(FunctionGround(height)).tiles;
  EXPECT_EQ(tiles.size(), town_.Build().tiles.size());
  for (const Drawn& tile : tiles) {
    for (const glm::dvec3& corner : tile.corners)
      ASSERT_NEAR(corner.y - height(corner.x, corner.z), 0.055, 0.045);
  }
  EXPECT_TRUE(town_.Place(FunctionGround([](double x, double) { return 0.6 * x; })).empty());
}

TEST_P(District, IsTheSameForAnyRectanglesInAnyOrderOnAnyThreads) {
  town_.AddBuilding({5, 5}, {-60, 45});
  town_.SetOutline(
      {kFarAway, kFarAway + glm::dvec2(400, 0), kFarAway + 400.0, kFarAway + glm::dvec2(0, 400)});
  const FunctionGround hills([](double x, double z) { return 4 * std::sin(x / 20) * std::cos(z / 31); });
  const std::vector<Instance> whole = town_.Place(hills);
  ASSERT_GT(whole.size(), 500);

  std::vector<MapRect> rects;
  for (int x = -16; x < 416; x += 16) {
    for (int z = -23; z < 423; z += 23)
      rects.push_back({kFarAway + glm::dvec2(x, z), kFarAway + glm::dvec2(x + 16, z + 23)});
  }
  std::ranges::shuffle(rects, std::mt19937(1));
  const auto placer = town_.MakePlacer().value();
  std::array<std::vector<Instance>, 2> parts;
  const auto place = [&](size_t part) {
    FunctionGround ground = hills;
    for (size_t i = part; i < rects.size(); i += 2) placer->Place(rects[i], ground, parts[part]);
  };
  std::thread other(place, 1);
  place(0);
  other.join();
  parts[0].insert(parts[0].end(), parts[1].begin(), parts[1].end());
  std::ranges::sort(parts[0], {}, &Instance::id);
  EXPECT_TRUE(std::ranges::equal(parts[0], whole, Same));

  town_.placement().set_seed(1);
  EXPECT_FALSE(std::ranges::any_of(town_.Place(hills), [&](const Instance& one) { return Has(whole, one); }));
}

TEST_P(District, MovingACornerLeavesTheRestInPlace) {
  const std::vector<Instance> before = town_.Place();
  town_.SetOutline({{-333, -271}, {200, -200}, {200, 200}, {-200, 200}});
  const std::vector<Instance> after = town_.Place();
  EXPECT_GT(after.size(), before.size());
  for (const Instance& instance : before) EXPECT_TRUE(Has(after, instance));
}

TEST_P(District, AQueryReadsOnlyTheGroundNearItsRectangle) {
  town_.SetOutline({{-1e7, -1e7}, {1e7, -1e7}, {0, 1e7}});
  const auto placer = town_.MakePlacer().value();
  const MapRect rect = MapRect::Around({1000, 1000}, 64);
  int samples = 0;
  FunctionGround ground([&](double x, double z) {
    EXPECT_LE(rect.DistanceTo({x, z}), placer->ground_reach() + 0.01);
    ++samples;
    return 0.0;
  });
  std::vector<Instance> instances;
  placer->Place(rect, ground, instances);
  EXPECT_FALSE(instances.empty());
  // FunctionGround asks three times for each point.
  EXPECT_LT(samples / 3, 2 * 128 * 128);
}

TEST_P(District, PassesOverTheEmptySpaceBetweenThePartsOfAPlot) {
  town_.placement().clear_plot();
  for (const double at : {-1e9, 1e9}) {
    v1::Circle& circle = *town_.placement().mutable_plot()->add_circles();
    circle.set_x(at);
    circle.set_z(at);
    circle.set_radius(150);
  }
  const std::vector<Instance> instances = town_.Place();
  const auto west = std::ranges::count_if(instances, [](const Instance& one) { return one.position.x < 0; });
  EXPECT_GT(west, 100);
  EXPECT_GT(std::ssize(instances) - west, 100);
}

TEST(RefusedDistrict, NamesTheSettingThatMakesABuildingFit) {
  Town town("town", 400);
  town.AddBuilding({8, 6});
  town.AddBuilding({30, 25});
  SetInterval(town.placement().mutable_scale(), 1, 2);
  const absl::Status status = town.MakePlacer().status();
  EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument);
  EXPECT_THAT(std::string(status.message()),
              ::testing::AllOf(HasSubstr("district \"port\""), HasSubstr("\"house1\" is 60.0 x 50.0 m"),
                               HasSubstr("Raise block_depth to 53,")));
  town.district().set_block_depth(53);
  EXPECT_TRUE(std::ranges::any_of(town.Build().buildings, [](const Drawn& one) {
    return one.instance.model == 1 && one.instance.scale > 1.8;
  }));
}

TEST(RefusedDistrict, ListsTheLayoutsAndExplainsAStreetModelThatCannotPave) {
  Town town("town");
  town.AddBuilding({8, 6});
  town.SetStreet({2, 0});
  EXPECT_THAT(std::string(town.MakePlacer().status().message()), HasSubstr("\"cobbles\" is 2 x 0 m"));
  town.district().set_layout("rings");
  EXPECT_THAT(std::string(town.MakePlacer().status().message()),
              HasSubstr("\"rings\". Choose one of: grid, lanes"));
}

}  // namespace
}  // namespace vicinity::test
